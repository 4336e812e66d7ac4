package tutti.internal.gpu.backend;

import java.lang.annotation.Native;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;

/** Explains the failed outcomes of {@link CudaCalls}. CUDA and HIP number most errors alike. */
final class CudaErrors {
  @Native static final int INVALID_VALUE = 1;
  @Native static final int OUT_OF_MEMORY = 2;
  @Native static final int STUB_LIBRARY = 34;
  @Native static final int DEVICE_UNAVAILABLE = 46;
  @Native static final int NO_DEVICE = 100;
  @Native static final int INVALID_DEVICE = 101;
  @Native static final int INVALID_CONTEXT = 201;
  @Native static final int ECC_UNCORRECTABLE = 214;
  @Native static final int PEER_ACCESS_UNSUPPORTED = 217;
  @Native static final int NVLINK_UNCORRECTABLE = 220;
  @Native static final int CONTAINED = 226;
  @Native static final int INVALID_HANDLE = 400;
  @Native static final int NOT_READY = 600;
  @Native static final int ILLEGAL_ADDRESS = 700;
  @Native static final int LAUNCH_TIMEOUT = 702;
  @Native static final int CONTEXT_IS_DESTROYED = 709;
  @Native static final int ASSERT = 710;

  /** The errors from this one to {@link #LAUNCH_FAILED} are all faults of a running kernel. */
  @Native static final int HARDWARE_STACK_ERROR = 714;

  @Native static final int LAUNCH_FAILED = 719;
  @Native static final int TENSOR_MEMORY_LEAK = 721;
  @Native static final int NOT_SUPPORTED = 801;
  @Native static final int SYSTEM_DRIVER_MISMATCH = 803;
  @Native static final int MPS_CLIENT_TERMINATED = 810;
  @Native static final int EXTERNAL_DEVICE = 911;

  private CudaErrors() {}

  /** Returns the library's error code, or 0 if the call succeeded. */
  static int status(long outcome) {
    return outcome >= 0 ? 0 : (int) -outcome & ((1 << CudaCalls.STATUS_BITS) - 1);
  }

  /** Returns the outcome's value, or throws. */
  static long check(int gpu, long outcome, String purpose) {
    if (outcome < 0) {
      throw failure(gpu, outcome, purpose);
    }
    return outcome;
  }

  /** Checks a call that frees a resource. A lost context has freed everything, so that passes. */
  static void checkRelease(int gpu, long outcome, String purpose) {
    if (!isSticky(status(outcome)) && status(outcome) != CONTEXT_IS_DESTROYED) {
      check(gpu, outcome, purpose);
    }
  }

  /** Returns whether the error ends the context, so that every later call returns it too. */
  static boolean isSticky(int status) {
    return switch (status) {
      case ECC_UNCORRECTABLE, NVLINK_UNCORRECTABLE, ILLEGAL_ADDRESS, LAUNCH_TIMEOUT, ASSERT -> true;
      // Of these numbers HIP has only 911, for a bad texture, which no call of Tutti's can give.
      case CONTAINED, TENSOR_MEMORY_LEAK, MPS_CLIENT_TERMINATED, EXTERNAL_DEVICE -> true;
      default -> status >= HARDWARE_STACK_ERROR && status <= LAUNCH_FAILED;
    };
  }

  /** Makes the failure for a purpose such as "allocate 8 bytes". */
  static Failure failure(int gpu, long outcome, String purpose) {
    String device = (CudaCalls.isHip(gpu) ? "HIP" : "CUDA") + " device " + gpu / 2;
    return new Failure(
        status(outcome) == OUT_OF_MEMORY ? ErrorClass.NO_MEM : ErrorClass.OTHER,
        device + " cannot " + purpose + ": " + explain(gpu, outcome));
  }

  /** Returns the call, its error and a remedy. */
  static String explain(int gpu, long outcome) {
    return CudaCalls.describe(gpu, outcome) + "; " + remedy(CudaCalls.isHip(gpu), status(outcome));
  }

  private static String remedy(boolean hip, int status) {
    String tool = hip ? "rocm-smi" : "nvidia-smi";
    if (status == MPS_CLIENT_TERMINATED) {
      return "the MPS server has ended this process's use of the device, which stays unusable until"
          + " the process ends. The server's log says why";
    }
    if (isSticky(status)) {
      return "a kernel or copy of this process, perhaps an earlier one, failed on the device, which"
          + " stays unusable until the process ends. Check that no wrapped memory was freed while in"
          + " use, run your own kernels under "
          + (hip ? "rocgdb" : "compute-sanitizer")
          + ", and look for hardware faults with "
          + tool;
    }
    return switch (status) {
      case OUT_OF_MEMORY ->
          "it is out of memory. Close device buffers, or run fewer ranks on each device";
      case NO_DEVICE, INVALID_DEVICE ->
          "check that %s lists a device and that %s_VISIBLE_DEVICES does not hide it"
              .formatted(tool, hip ? "HIP" : "CUDA");
      case STUB_LIBRARY -> "take the toolkit's stubs folder out of LD_LIBRARY_PATH";
      case DEVICE_UNAVAILABLE ->
          "the device may be in exclusive mode. Run one rank on each device, or start MPS";
      case SYSTEM_DRIVER_MISMATCH -> "install the libcuda that matches the kernel's driver";
      case CONTEXT_IS_DESTROYED -> "do not reset the device before Finalize";
      case PEER_ACCESS_UNSUPPORTED -> "use devices that can reach each other's memory";
      default -> "check the device and its driver with " + tool;
    };
  }
}
