package tutti.internal.jni;

/**
 * Memory that the processes of a host share: a file without a name, so that a killed job leaves
 * nothing behind and the size of /dev/shm does not matter. Peers open it through /proc. A negative
 * result is a negated errno. Needs the core library.
 */
public final class SharedMemory {
  private SharedMemory() {}

  /**
   * Returns the descriptor of a new file of zeroes, which takes no memory yet. /proc shows the
   * label.
   */
  public static native int create(String label, long bytes);

  /** Gives a range of a file its pages, so that touching them cannot fail. Returns 0 if it did. */
  public static native int reserve(int descriptor, long offset, long bytes);

  /**
   * Returns a descriptor of another process's file, if it has this size and starts with a nonce.
   */
  public static native int open(int pid, int descriptor, long bytes, long nonce);

  /** Closes a file. Its mappings stay. */
  public static native void close(int descriptor);

  /** Maps a range of a file, or private zeroes if the descriptor is -1, and returns the address. */
  public static native long map(int descriptor, long offset, long bytes);

  /** Undoes {@link #map}. */
  public static native void unmap(long address, long bytes);

  /** Returns this process's id. */
  public static native int pid();

  /** Returns the C library's words for a negative result. */
  public static native String describe(long result);
}
