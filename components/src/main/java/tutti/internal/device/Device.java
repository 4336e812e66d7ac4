package tutti.internal.device;

import org.jspecify.annotations.Nullable;

/**
 * One GPU, which stays open until the process ends. Its memory is named by a pair: an allocation's
 * handle and a byte offset. Any thread may call any method. Nothing here checks a range, and every
 * error is a {@link tutti.internal.Failure} that names the driver's call, its reason and a remedy.
 */
public interface Device {
  /** Names the program's default stream. OpenCL has none, so there it never has any work. */
  long DEFAULT_STREAM = 0;

  /** Returns "cuda", "hip" or "opencl". */
  String backend();

  /** Returns the name that the driver gives the device. */
  String name();

  /** Returns the device's number among those of its back end that this process sees. */
  int ordinal();

  /** Returns a number that two processes share only if they use the same piece of hardware. */
  long identity();

  /** Returns whether a handle is an address, so that adding an offset gives another handle. */
  boolean hasAddresses();

  /**
   * Returns whether streams can launch kernels. If not, as in a jar built without the back end's
   * compiler, they only copy.
   */
  default boolean hasKernels() {
    return true;
  }

  /** Returns the native context in which a user's kernels can use this device's handles. */
  long context();

  /** Allocates at least one byte. Running out is an error of class NO_MEM. */
  long allocate(long bytes);

  /** Frees an allocation that no queued work uses. */
  void free(long handle);

  /** Throws unless the driver knows these bytes as memory that this device can use. */
  void checkForeign(long handle, long bytes);

  /** Returns the address of host memory that streams copy to and from without waiting. */
  long allocatePinned(long bytes);

  /** Frees what {@link #allocatePinned} returned. */
  void freePinned(long address);

  /**
   * Puts frees off, or makes those that were put off. A free waits for all running kernels, which
   * would never end if one of them waited for a rank that first needs a message from this one.
   */
  default void deferFrees(boolean defers) {}

  /** Returns a new stream, which is not ordered with any other, nor with the user's work. */
  Stream stream();

  /** Throws if the driver can tell that a program's handle is not a stream of {@link #context}. */
  void checkStream(long programStream);

  /** Returns an event behind the work queued so far on a program's stream. The caller closes it. */
  Event record(long programStream);

  /** Returns what other processes of the host pass to {@link #attach}, or null without IPC. */
  byte @Nullable [] export(long handle);

  /** Returns a handle for another process's allocation. */
  long attach(byte[] exported);

  /** Unmaps what {@link #attach} returned. */
  void detach(long handle);

  /** Runs calls into another library that works on the calling thread's current device. */
  void whileCurrent(Runnable calls);
}
