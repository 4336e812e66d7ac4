package tutti.gpu;

import java.lang.ref.Reference;
import java.nio.Buffer;
import java.util.function.Function;
import mpi.MPIException;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.calls.ExceptionFactory;
import tutti.internal.calls.MpiState;
import tutti.internal.datatype.Element;
import tutti.internal.datatype.Layout;
import tutti.internal.device.DeviceArgument;
import tutti.internal.device.DeviceRange;
import tutti.internal.memory.ArenaHold;
import tutti.internal.memory.Memory;
import tutti.internal.operand.UserBuffer;
import tutti.internal.runtime.MpiRuntime;

/**
 * Memory on this rank's GPU, which goes wherever MPI takes a buffer. Other ranks, and the call's
 * other buffer, may use host memory.
 *
 * <p>Every call that takes a buffer, and every start of a persistent request, is ordered after the
 * work that is already queued on the default stream of CUDA or HIP. That is the legacy stream 0,
 * which itself waits for the per-thread default streams and for all others that were not created
 * non-blocking. OpenCL has no default queue. Finish work on any other stream or queue before the
 * call, or name it with {@link #onStream}.
 *
 * <p>Results are visible to every stream once the call, or its request, has completed, unless the
 * buffer is from {@link #onStream}. The gaps of a derived datatype are never written.
 *
 * <p>Any thread may call any method between {@code MPI.Init} and {@code MPI.Finalize}. These
 * methods throw their errors whatever the error handler, so a program can do without a GPU.
 */
public final class DeviceBuffer extends DeviceArgument implements AutoCloseable {
  private static final String SELF = "the buffer";

  private final DeviceRange memory;

  private DeviceBuffer(DeviceRange memory) {
    super(memory);
    this.memory = memory;
  }

  /**
   * Allocates uninitialised memory. If it is never closed, it is freed some time after the buffer
   * and its slices become unreachable.
   *
   * @throws MPIException if there is no device, or of class {@code ERR_NO_MEM} if it is full
   */
  public static DeviceBuffer allocate(long bytes) throws MPIException {
    return call("allocate", mpi -> new DeviceBuffer(mpi.deviceHeap().allocate(bytes)));
  }

  /**
   * Stands for memory that another library allocated in {@link #context}. Tutti never frees it, and
   * its owner must not until the last call that uses it has completed, on its stream too if that
   * call is {@link #onStream}. Under CUDA and HIP it may also be managed memory, or pool or VMM
   * memory of this rank's {@link #device}.
   *
   * @param address a device address, or under OpenCL a {@code cl_mem}. For 0 bytes it may be
   *     anything, as the 0 of an empty tensor
   * @throws MPIException of class {@code ERR_BUFFER} if it is host memory, is shorter, or belongs
   *     to another device or context
   */
  public static DeviceBuffer wrap(long address, long bytes) throws MPIException {
    return call("wrap", mpi -> new DeviceBuffer(mpi.deviceHeap().wrap(address, bytes)));
  }

  /**
   * Opens a device as this rank's, in place of the one that Tutti would pick near the rank's CPUs.
   * Call it right after {@code MPI.Init}: the first buffer opens a device for good, and so may a
   * collective. It does not change any thread's current device.
   *
   * @param ordinal the device's number, as {@link #device} returns it
   * @throws MPIException of class {@code ERR_ARG} if that is not below {@link #deviceCount}, or of
   *     {@code ERR_OTHER} if another device is open already
   */
  public static void useDevice(int ordinal) throws MPIException {
    call(
        "useDevice",
        mpi -> {
          mpi.devices().use(ordinal);
          return ordinal;
        });
  }

  /**
   * Returns the ordinal of this rank's device, opening it if need be. It counts the devices that
   * the process can see, as {@code cudaSetDevice} and {@code hipSetDevice} do. Under OpenCL it
   * counts the GPUs of all platforms, or all their devices if there is no GPU.
   */
  public static int device() throws MPIException {
    return call("device", mpi -> mpi.deviceHeap().device().ordinal());
  }

  /**
   * Returns how many devices this rank can choose from. It opens none.
   *
   * @throws MPIException if there is no device, with the reason
   */
  public static int deviceCount() throws MPIException {
    return call("deviceCount", mpi -> mpi.devices().count());
  }

  /** Returns "cuda", "hip" or "opencl", opening the device if need be. */
  public static String backend() throws MPIException {
    return call("backend", mpi -> mpi.deviceHeap().device().backend());
  }

  /** Returns the native context in which kernels can use {@link #handle}, opening it if need be. */
  public static long context() throws MPIException {
    return call("context", mpi -> mpi.deviceHeap().device().context());
  }

  /** Returns a view of some of these bytes. It needs no closing, and ends when this is closed. */
  public DeviceBuffer slice(long offset, long bytes) throws MPIException {
    return call("slice", mpi -> new DeviceBuffer(memory.slice(offset, bytes)));
  }

  /**
   * Returns a view of these bytes whose calls are ordered on a stream of the program's, in place of
   * the default stream. It is a {@link #slice} in every other way, and its slices keep the stream.
   *
   * <p>A call starts after the work that was queued on the stream before it. Work that is queued
   * there after the call, or its request, has completed sees the results, and may overwrite what
   * was sent. Other streams and the host may have to wait for the stream first, as {@link #copyTo}
   * on this view does.
   *
   * <p>Keep the stream until the last call on the view has completed, and make no such call while
   * it captures a graph. CUDA and HIP cannot tell every bad handle, and may crash on one.
   *
   * @param stream a {@code CUstream}, {@code hipStream_t} or {@code cl_command_queue} of {@link
   *     #context}. The handle of the per-thread default stream counts as stream 0, so that it does
   *     not matter which thread completes a request
   * @throws MPIException of class {@code ERR_ARG} if the driver refuses the handle
   */
  public DeviceBuffer onStream(long stream) throws MPIException {
    return call("onStream", mpi -> new DeviceBuffer(memory.onStream(stream)));
  }

  /**
   * Copies all of a primitive array or {@link Buffer} to the start of this buffer, and waits for
   * that. As in every MPI call, a position and a limit count for nothing.
   */
  public void copyFrom(Object host) throws MPIException {
    call("copyFrom", mpi -> copy(host, /* toDevice= */ true));
  }

  /** Fills all of a primitive array or {@link Buffer} from the start of this buffer. */
  public void copyTo(Object host) throws MPIException {
    call("copyTo", mpi -> copy(host, /* toDevice= */ false));
  }

  /** Returns the size, even after closing. */
  public long bytes() {
    return memory.bytes();
  }

  /**
   * Returns the device address of byte 0, or under OpenCL the {@code cl_mem} that holds it at
   * {@link #offset}. Keep the buffer open and reachable while kernels use it.
   */
  public long handle() throws MPIException {
    return call("handle", mpi -> memory.handle() + (isAddressed() ? memory.offset() : 0));
  }

  /** Returns where byte 0 lies in {@link #handle}, which is 0 except under OpenCL. */
  public long offset() throws MPIException {
    return call("offset", mpi -> isAddressed() ? 0 : memory.offset());
  }

  /**
   * Makes any new use of this buffer or its slices an error of class {@code ERR_BUFFER}, the start
   * of a persistent request included. Calls in flight go on, and what {@link #allocate} returned is
   * freed when they end. Closing a slice frees nothing. It may be called again, and after {@code
   * MPI.Finalize}, which leaves buffers open for the program's own kernels.
   */
  @Override
  public void close() {
    memory.close();
  }

  /** Returns the size in words, such as {@code DeviceBuffer[64 bytes]}. It copies nothing. */
  @Override
  public String toString() {
    return "DeviceBuffer[" + bytes() + " bytes]";
  }

  private boolean isAddressed() {
    memory.requireOpen(SELF);
    return memory.heap().device().hasAddresses();
  }

  private long copy(@Nullable Object host, boolean toDevice) {
    memory.requireOpen(SELF);
    ArenaHold hold = null;
    try {
      long bytes = bytesOf(host);
      if (bytes > memory.bytes()) {
        throw new Failure(
            ErrorClass.BUFFER,
            ("the buffer holds %s bytes, but the host argument has %s; pass a shorter one,"
                    + " or a slice of it")
                .formatted(memory.bytes(), bytes));
      }
      UserBuffer user = new UserBuffer();
      user.set("the host argument", host, !toDevice);
      hold = bytes == 0 ? null : user.holdArena();
      Layout plain = Layout.of(Element.BYTE);
      memory.copy(SELF, toDevice, plain, memory.offset(), 0, bytes, user.array(), user.origin());
      return bytes;
    } finally {
      ArenaHold.release(hold);
      Reference.reachabilityFence(host);
    }
  }

  private static long bytesOf(@Nullable Object host) {
    if (host instanceof Buffer buffer && (buffer.isDirect() || buffer.hasArray())) {
      return Memory.bytesOf(buffer);
    }
    long bytes = host == null ? -1 : UserBuffer.bytesOfArray(host);
    if (bytes < 0) {
      throw new Failure(
          ErrorClass.BUFFER,
          "the host argument is "
              + (host == null ? "null" : "a " + host.getClass().getTypeName())
              + "; pass a one-dimensional primitive array, a direct buffer or one with an array");
    }
    return bytes;
  }

  /** Runs the body of a method between Init and Finalize. Its errors go to no error handler. */
  private static <T> T call(String method, Function<MpiRuntime, T> body) throws MPIException {
    try {
      return body.apply(MpiState.runtime());
    } catch (Failure failure) {
      throw new MPIException(ExceptionFactory.describe("DeviceBuffer." + method, failure));
    }
  }
}
