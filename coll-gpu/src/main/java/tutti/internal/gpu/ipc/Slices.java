package tutti.internal.gpu.ipc;

import org.jspecify.annotations.Nullable;
import tutti.internal.gpu.team.BlockMap;
import tutti.internal.reduce.Kernel;

/**
 * A message split into one slice for each rank. The last slices may be short or empty.
 *
 * @param only the rank whose slice is every peer's block, or {@link #EACH} for a slice per peer
 */
record Slices(BlockMap.Blocks message, long sliceBytes, int only) implements BlockMap.Blocks {
  static final int EACH = -1;

  /** Keeps wide loads aligned. */
  private static final long ALIGNMENT = 256;

  /** Returns the size of the slices into which so many ranks split a reduction. */
  static long bytesEach(long bytes, int ranks, @Nullable Kernel kernel) {
    return alignDown((bytes + ranks - 1) / ranks + unit(kernel) - 1, kernel);
  }

  /** Rounds down to a place where a call's message may be cut. */
  static long alignDown(long bytes, @Nullable Kernel kernel) {
    return bytes - bytes % unit(kernel);
  }

  /** A reduction needs whole elements, which packed pairs make 6 or 12 bytes long. */
  private static long unit(@Nullable Kernel kernel) {
    int element = kernel == null ? 1 : kernel.element().bytes();
    return ALIGNMENT * element / Integer.lowestOneBit(element);
  }

  private long start(int peer) {
    return Math.min(message.bytes(peer), (only == EACH ? peer : only) * sliceBytes);
  }

  @Override
  public long handle() {
    return message.handle();
  }

  @Override
  public long offset(int peer) {
    return message.offset(peer) + start(peer);
  }

  @Override
  public long bytes(int peer) {
    return Math.min(sliceBytes, message.bytes(peer) - start(peer));
  }

  @Override
  public boolean isPerPeer() {
    return only == EACH;
  }
}
