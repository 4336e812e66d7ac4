package tutti.internal.gpu.backend;

import java.lang.annotation.Native;
import org.jspecify.annotations.Nullable;

/**
 * The calls of CUDA's driver and of HIP. A {@code gpu} is twice a device's ordinal plus its vendor.
 * A long result is called an outcome: a value, or if negative the failed call and its status, which
 * {@link CudaErrors} decodes. Each call makes the device current only while it runs.
 */
final class CudaCalls {
  @Native static final int CUDA = 0;
  @Native static final int HIP = 1;
  @Native static final int MAX_DEVICES = 256;
  @Native static final int STATUS_BITS = 16;
  @Native static final int TEXT_BYTES = 256;
  @Native static final int IPC_BYTES = 64;

  /** The {@link #owner} of pinned host memory. */
  @Native static final int HOST = MAX_DEVICES;

  @Native static final int CUDA_MAJOR = 75;
  @Native static final int CUDA_MINOR = 76;

  private CudaCalls() {}

  static boolean isHip(int gpu) {
    return (gpu & 1) == HIP;
  }

  /** Loads a library by its file name, which must be short. Returns null, or why that failed. */
  static native @Nullable String load(int vendor, byte[] file);

  static native String describe(int gpu, long outcome);

  /** Starts the library and counts its devices. */
  static native long count(int vendor);

  /** Fills the start of three arrays of {@link #TEXT_BYTES}. */
  static native long identify(int gpu, byte[] name, byte[] busId, byte[] uuid);

  static native long property(int gpu, int property);

  /** Returns the primary context, which the calls below need. */
  static native long retain(int gpu);

  /** Makes the device current on this thread, and returns what {@link #leave} takes. */
  static native long enter(int gpu);

  static native void leave(int gpu, long entered);

  static native long allocate(int gpu, long bytes);

  static native long free(int gpu, long address);

  static native long allocatePinned(int gpu, long bytes);

  static native long freePinned(int gpu, long address);

  /** Returns the ordinal of the device that holds an address. Managed memory counts as its own. */
  static native long owner(int gpu, long address);

  /**
   * Returns the context to which device memory is confined, or 0 if it is not: managed, pool and
   * VMM memory serve every context, and a HIP device has only one.
   */
  static native long contextOf(int gpu, long address);

  /** Returns how far an address is from the end of its allocation, or of its one mapping. */
  static native long bytesFrom(int gpu, long address);

  /** Returns the start of an address's allocation, or of the reserved range it is mapped in. */
  static native long rangeStart(int gpu, long address);

  static native long export(int gpu, long address, byte[] exported);

  static native long attach(int gpu, byte[] exported);

  static native long detach(int gpu, long address);

  static native long createStream(int gpu);

  static native long awaitStream(int gpu, long stream);

  /** Makes a stream's later work wait for what an event has recorded by now. */
  static native long waitForEvent(int gpu, long stream, long event);

  static native long destroyStream(int gpu, long stream);

  static native long upload(int gpu, long stream, long from, long to, long bytes);

  static native long download(int gpu, long stream, long from, long to, long bytes);

  static native long copy(int gpu, long stream, long from, long to, long bytes);

  static native long createEvent(int gpu);

  static native long recordEvent(int gpu, long event, long stream);

  static native long queryEvent(int gpu, long event);

  static native long awaitEvent(int gpu, long event);

  static native long destroyEvent(int gpu, long event);

  static native long launch(
      int gpu, long stream, long function, int groups, int threads, long[] arguments, int count);

  /**
   * Returns the code as a {@code byte[]}, or a string that says why there is none.
   *
   * @param texts the compiler's file name, the source, the options and an empty text, each of them
   *     ended by a zero byte
   */
  static native Object compile(int gpu, byte[] texts);

  static native long loadModule(int gpu, long image);

  static native long function(int gpu, long module, String name);

  static native long unloadModule(int gpu, long module);
}
