package tutti.internal.hcoll;

import org.jspecify.annotations.Nullable;

/** The C core, which hcoll.h and arena.h describe. */
final class Hcoll {
  static final int MAX_RANKS = 256;
  static final int ONE_STEP_BYTES = 256;

  static final int MISMATCH = -1;
  static final int STALLED = 0;
  static final int DONE = 2;

  static final int BARRIER = 0;
  static final int BCAST = 1;
  static final int REDUCE = 2;
  static final int REDUCE_SLICED = 3;
  static final int ALLREDUCE = 4;
  static final int ALLREDUCE_SLICED = 5;
  static final int REDUCE_SCATTER = 6;
  static final int GATHER = 7;
  static final int GATHERV = 8;
  static final int SCATTER = 9;
  static final int SCATTERV = 10;
  static final int ALLGATHER = 11;
  static final int ALLTOALL = 12;
  static final int ALLTOALLV = 13;

  static final long TABULATED = -1;

  private Hcoll() {}

  static native long regionBytes();

  static native boolean reclaim(long region);

  /** Returns the address, or a negated errno, and fills in the process id, descriptor and nonce. */
  static native long createArena(long bytes, long[] name);

  /** Returns the address, or a negated errno. */
  static native long attachArena(long bytes, long pid, long descriptor, long nonce);

  static native void closeArena(long arena, long bytes, int descriptor);

  static native String describe(long negatedErrno);

  /** Returns 0 if out of memory. */
  static native long createTeam(int rank, int size);

  static native void attach(long team, int rank, long region);

  static native void refuseLoans(long team);

  static native void lendOnlyUnchanged(long team);

  /** Returns the address of the team's table of blocks. */
  static native long table(long team);

  static native void destroyTeam(long team);

  /** Sets up a call and does as {@link #resume}, so that a small one is a single native call. */
  static native int start(
      long team,
      int algorithm,
      int root,
      long bytes,
      long kernel,
      int unit,
      int label,
      boolean spoiled,
      @Nullable Object inputArray,
      long input,
      @Nullable Object outputArray,
      long output,
      int spins);

  static native int resume(
      long team,
      @Nullable Object inputArray,
      long input,
      @Nullable Object outputArray,
      long output,
      int spins);
}
