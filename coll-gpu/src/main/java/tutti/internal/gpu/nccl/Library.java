package tutti.internal.gpu.nccl;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.jni.NativeLibrary;

/** The binding of NCCL or RCCL. Native methods return its result codes, and need {@link #load}. */
final class Library {
  static final int OK = 0;
  static final int PENDING = 7;

  static final int ID_WORDS = 16;

  // The library's numbers for datatypes and operations.
  static final int UINT8 = 1;
  static final int INT32 = 2;
  static final int INT64 = 4;
  static final int FLOAT16 = 6;
  static final int FLOAT32 = 7;
  static final int FLOAT64 = 8;
  static final int BFLOAT16 = 9;
  static final int SUM = 0;
  static final int PROD = 1;
  static final int MAX = 2;
  static final int MIN = 3;
  static final int AVG = 4;

  // The calls that queue() can make.
  static final int ALL_REDUCE = 0;
  static final int REDUCE_SCATTER = 1;
  static final int REDUCE = 2;
  static final int BROADCAST = 3;
  static final int ALL_GATHER = 4;
  static final int SEND = 5;
  static final int RECEIVE = 6;

  /** The first release with non-blocking communicators. */
  private static final int OLDEST = 21400;

  private static final String MISSING = "No such file or directory";

  private static boolean loaded;

  private Library() {}

  /**
   * Loads the first of the files that exists, and returns its version, or 0 if none does. A failure
   * is not remembered.
   */
  static synchronized int load(List<String> files) {
    NativeLibrary.load("gpu", "Rebuild Tutti on this machine");
    for (String file : files) {
      String problem = loaded ? null : open(file);
      if (problem != null
          && problem.startsWith(file + ": cannot open")
          && problem.endsWith(MISSING)) {
        continue;
      }
      if (problem != null || version() < OLDEST) {
        throw new Failure(
            ErrorClass.OTHER,
            "cannot use %s: %s; install release 2.14 or later, or set coll_gpu_paths=^nccl"
                .formatted(file, problem == null ? "its version is " + version() : problem));
      }
      loaded = true;
      return version();
    }
    return 0;
  }

  /** Returns the error for a call that gave a result other than {@link #OK} or {@link #PENDING}. */
  static Failure failure(String call, int result) {
    return new Failure(
        ErrorClass.OTHER,
        "%s failed: %s; %s, or set coll_gpu_paths=^nccl"
            .formatted(call, explain(result), debugAdvice("WARN")));
  }

  /** Says how to learn more from NCCL's own log. */
  static String debugAdvice(String level) {
    String set = System.getenv("NCCL_DEBUG");
    return level.equalsIgnoreCase(set)
            || "INFO".equalsIgnoreCase(set)
            || "TRACE".equalsIgnoreCase(set)
        ? "read NCCL's log"
        : "set NCCL_DEBUG=" + level + " to see why";
  }

  /** Throws unless a call succeeded or is under way. */
  static void check(String call, int result) {
    if (result != OK && result != PENDING) {
      throw failure(call, result);
    }
  }

  /** Returns why the library cannot be used, or null if it can. */
  private static native @Nullable String open(String file);

  private static native int version();

  private static native String explain(int result);

  static native int uniqueId(long[] id);

  /**
   * Starts to create a non-blocking communicator. Any handle left in {@code made} needs an abort.
   */
  static native int join(long[] id, int rank, int size, long[] made);

  /** Returns {@link #OK}, {@link #PENDING} or the communicator's asynchronous error. */
  static native int state(long comm);

  /**
   * Retires the communicator's last call, once its {@link #state} is {@link #OK}. Releases 2.19 to
   * 2.25 keep a call in its thread's storage until then, so that thread must do this before it ends
   * or makes another call.
   */
  static native int retire(long comm);

  /** Ends a communicator's kernels and frees it. */
  static native void abort(long comm);

  static native int groupStart();

  static native int groupEnd();

  /** Makes one call, which ignores the arguments that it does not have. */
  static native int queue(
      int call, long from, long to, long count, int type, int op, int peer, long comm, long stream);
}
