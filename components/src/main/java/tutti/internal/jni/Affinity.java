package tutti.internal.jni;

import java.util.BitSet;

/** Where a thread may run. Needs the core library. */
public final class Affinity {
  private Affinity() {}

  /**
   * Moves the calling thread to those of some CPUs that are online and in the process's control
   * group, whether or not its present binding holds them. Other threads stay where they are.
   *
   * @return false, having changed nothing, if the kernel allows none of them
   */
  public static boolean bindThisThread(BitSet cpus) {
    return bind(cpus.toLongArray());
  }

  private static native boolean bind(long[] mask);
}
