package tutti.internal.gpu.backend;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;

/**
 * OpenCL's calls and constants. A call that returns a long gives a handle, a count or 0, or else
 * OpenCL's negative error, for {@link #check}. An info query that fails gives null.
 */
final class Cl {
  static final int MAX_DEVICES = 256;

  static final int CL_COMPLETE = 0;
  static final int CL_CONTEXT_PLATFORM = 0x1084;
  static final int CL_DEVICE_DOUBLE_FP_CONFIG = 0x1032;
  static final int CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010;
  static final int CL_DEVICE_NAME = 0x102B;
  static final int CL_DEVICE_PCI_BUS_INFO_KHR = 0x410F;
  static final int CL_DEVICE_PLATFORM = 0x1031;
  static final int CL_DEVICE_SINGLE_FP_CONFIG = 0x101B;
  static final int CL_DEVICE_UUID_KHR = 0x106A;
  static final int CL_EVENT_COMMAND_EXECUTION_STATUS = 0x11D3;
  static final int CL_KERNEL_WORK_GROUP_SIZE = 0x11B0;
  static final int CL_MEM_CONTEXT = 0x1106;
  static final int CL_MEM_FLAGS = 0x1101;
  static final int CL_MEM_OBJECT_BUFFER = 0x10F0;
  static final int CL_MEM_SIZE = 0x1102;
  static final int CL_MEM_TYPE = 0x1100;
  static final int CL_PROGRAM_BUILD_LOG = 0x1183;
  static final int CL_QUEUE_CONTEXT = 0x1090;

  static final long CL_DEVICE_TYPE_ALL = 0xFFFFFFFFL;
  static final long CL_DEVICE_TYPE_GPU = 1 << 2;
  static final long CL_FP_DENORM = 1;
  static final long CL_FP_INF_NAN = 1 << 1;
  static final long CL_FP_ROUND_TO_NEAREST = 1 << 2;
  static final long CL_MAP_READ = 1;
  static final long CL_MAP_WRITE = 1 << 1;
  static final long CL_MEM_READ_WRITE = 1;
  static final long CL_MEM_WRITE_ONLY = 1 << 1;
  static final long CL_MEM_READ_ONLY = 1 << 2;
  static final long CL_MEM_ALLOC_HOST_PTR = 1 << 4;
  static final long CL_MEM_HOST_WRITE_ONLY = 1 << 7;
  static final long CL_MEM_HOST_READ_ONLY = 1 << 8;
  static final long CL_MEM_HOST_NO_ACCESS = 1 << 9;

  static final int CL_MEM_OBJECT_ALLOCATION_FAILURE = -4;
  static final int CL_OUT_OF_RESOURCES = -5;
  static final int CL_OUT_OF_HOST_MEMORY = -6;
  static final int CL_BUILD_PROGRAM_FAILURE = -11;
  static final int CL_INVALID_BUFFER_SIZE = -61;
  static final int CL_PLATFORM_NOT_FOUND_KHR = -1001;

  /** The errors that Tutti's calls can meet. */
  static final Map<Integer, String> ERRORS =
      Map.ofEntries(
          Map.entry(-2, "CL_DEVICE_NOT_AVAILABLE"),
          Map.entry(-3, "CL_COMPILER_NOT_AVAILABLE"),
          Map.entry(CL_MEM_OBJECT_ALLOCATION_FAILURE, "CL_MEM_OBJECT_ALLOCATION_FAILURE"),
          Map.entry(CL_OUT_OF_RESOURCES, "CL_OUT_OF_RESOURCES"),
          Map.entry(CL_OUT_OF_HOST_MEMORY, "CL_OUT_OF_HOST_MEMORY"),
          Map.entry(-8, "CL_MEM_COPY_OVERLAP"),
          Map.entry(CL_BUILD_PROGRAM_FAILURE, "CL_BUILD_PROGRAM_FAILURE"),
          Map.entry(-12, "CL_MAP_FAILURE"),
          Map.entry(-14, "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST"),
          Map.entry(-30, "CL_INVALID_VALUE"),
          Map.entry(-34, "CL_INVALID_CONTEXT"),
          Map.entry(-36, "CL_INVALID_COMMAND_QUEUE"),
          Map.entry(-38, "CL_INVALID_MEM_OBJECT"),
          Map.entry(-43, "CL_INVALID_BUILD_OPTIONS"),
          Map.entry(-54, "CL_INVALID_WORK_GROUP_SIZE"),
          Map.entry(-59, "CL_INVALID_OPERATION"),
          Map.entry(CL_INVALID_BUFFER_SIZE, "CL_INVALID_BUFFER_SIZE"));

  /** No address is this close below 0, even a tagged pointer, so errors and handles never clash. */
  private static final long LOWEST_ERROR = -(1 << 16);

  private Cl() {}

  static boolean failed(long result) {
    return result < 0 && result >= LOWEST_ERROR;
  }

  /** Returns the result of a call, unless it is an error. */
  static long check(String call, long result) {
    if (failed(result)) {
      throw failure(call, result);
    }
    return result;
  }

  static Failure failure(String call, long error) {
    String problem = call + " failed with " + nameOf(error);
    return error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_HOST_MEMORY
        ? new Failure(ErrorClass.NO_MEM, problem + "; free memory or descriptors, or use less")
        : new Failure(ErrorClass.OTHER, problem + "; check the device and its driver with clinfo");
  }

  static String nameOf(long error) {
    return ERRORS.getOrDefault((int) error, "OpenCL error " + error);
  }

  /** Decodes a query's result of 4 or 8 bytes, or gives 0 if there is none. */
  static long number(byte @Nullable [] info) {
    if (info == null || info.length < Integer.BYTES) {
      return 0;
    }
    ByteBuffer bytes = ByteBuffer.wrap(info).order(ByteOrder.nativeOrder());
    return info.length < Long.BYTES ? bytes.getInt() : bytes.getLong();
  }

  /** Decodes a query's result as a C string, or gives "" if there is none. */
  static String text(byte @Nullable [] info) {
    return info == null ? "" : new String(info, UTF_8).trim();
  }

  /** Opens the library, and returns null or why it cannot. */
  static native @Nullable String load();

  /** Lists the devices of some types on all platforms, and counts them. */
  static native long devices(long types, long[] to);

  static native byte @Nullable [] deviceInfo(long device, int name);

  static native byte @Nullable [] memoryInfo(long memory, int name);

  static native byte @Nullable [] queueInfo(long queue, int name);

  static native byte @Nullable [] kernelInfo(long kernel, long device, int name);

  static native byte @Nullable [] buildLog(long program, long device);

  static native long createContext(long device);

  static native long createQueue(long context, long device);

  static native long createBuffer(long context, long flags, long bytes);

  /** Writes a buffer's first byte, and waits. */
  static native long touch(long queue, long memory);

  /** Maps a buffer, waits, and returns its address. */
  static native long map(long queue, long memory, long bytes);

  static native long unmap(long queue, long memory, long address);

  /** Returns 1 if a handle is an object of the context's driver, else 0. Any number is safe. */
  static native long sharesDriver(long handle, long context);

  static native long createProgram(long context, String source);

  static native long build(long program, long device);

  static native long createKernel(long program, String name);

  /** Runs one work-group of a kernel with all arguments 0, and waits. */
  static native long warmUp(long queue, long kernel, int count, long group);

  // These six queue a command and return its event.

  static native long write(long queue, long from, long memory, long at, long bytes);

  static native long read(long queue, long memory, long at, long to, long bytes);

  static native long copy(long queue, long from, long fromAt, long to, long toAt, long bytes);

  static native long launch(
      long queue, long kernel, long[] words, int count, long threads, long group);

  /** Queues a command that ends after all earlier ones, even in an out-of-order queue. */
  static native long marker(long queue);

  /** Queues a command that holds back all later ones until an event is complete. */
  static native long barrier(long queue, long awaited);

  /** Returns a command's error, {@link #CL_COMPLETE}, or more than that while it is pending. */
  static native int progress(long event);

  static native int await(long event);

  static native int flush(long queue);

  static native int finish(long queue);

  static native int releaseEvent(long event);

  static native int releaseKernel(long kernel);

  static native int releaseProgram(long program);

  static native int releaseMemory(long memory);

  static native int releaseQueue(long queue);

  static native int releaseContext(long context);
}
