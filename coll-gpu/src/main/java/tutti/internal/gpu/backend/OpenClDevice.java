package tutti.internal.gpu.backend;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.device.Device;
import tutti.internal.device.Event;
import tutti.internal.device.Stream;

/** An OpenCL device in a context of its own. A handle is a {@code cl_mem}. */
final class OpenClDevice implements Device {
  private static final long RESTRICTED =
      Cl.CL_MEM_READ_ONLY
          | Cl.CL_MEM_WRITE_ONLY
          | Cl.CL_MEM_HOST_READ_ONLY
          | Cl.CL_MEM_HOST_WRITE_ONLY
          | Cl.CL_MEM_HOST_NO_ACCESS;

  private final long id;
  private final int ordinal;
  private final String name;
  private final long identity;
  private final long context;

  /** For the device's own brief commands, which must not wait behind a stream's. */
  private final long queue;

  private final OpenClKernels kernels;

  /** The buffer that is mapped at each pinned address. */
  private final Map<Long, Long> pinned = new ConcurrentHashMap<>();

  OpenClDevice(long id, int ordinal) {
    this.id = id;
    this.ordinal = ordinal;
    name = Cl.text(Cl.deviceInfo(id, Cl.CL_DEVICE_NAME));
    identity = identityOf(id);
    context = Cl.check("clCreateContext", Cl.createContext(id));
    queue = Cl.createQueue(context, id);
    if (Cl.failed(queue)) {
      Cl.releaseContext(context);
      throw Cl.failure("clCreateCommandQueue", queue);
    }
    kernels = new OpenClKernels(id, name, context, queue);
  }

  /**
   * Without a UUID nothing shows that two processes share the device, so the identity is random.
   */
  private static long identityOf(long id) {
    byte[] uuid = Cl.deviceInfo(id, Cl.CL_DEVICE_UUID_KHR);
    long hash = 0;
    for (int i = 0; uuid != null && i < uuid.length; i++) {
      hash = (hash + uuid[i]) * 0x9E3779B97F4A7C15L;
    }
    return hash != 0 ? hash : ThreadLocalRandom.current().nextLong();
  }

  @Override
  public String backend() {
    return "opencl";
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public int ordinal() {
    return ordinal;
  }

  @Override
  public long identity() {
    return identity;
  }

  @Override
  public boolean hasAddresses() {
    return false;
  }

  @Override
  public long context() {
    return context;
  }

  @Override
  public long allocate(long bytes) {
    long memory = createBuffer(Cl.CL_MEM_READ_WRITE, bytes);
    // Drivers allocate lazily, at a buffer's first use, which would be inside some collective.
    checkFirstUse("clEnqueueWriteBuffer", Cl.touch(queue, memory), memory, bytes);
    return memory;
  }

  @Override
  public long allocatePinned(long bytes) {
    long memory = createBuffer(Cl.CL_MEM_READ_WRITE | Cl.CL_MEM_ALLOC_HOST_PTR, bytes);
    long address = Cl.map(queue, memory, bytes);
    checkFirstUse("clEnqueueMapBuffer", address, memory, bytes);
    pinned.put(address, memory);
    return address;
  }

  private long createBuffer(long flags, long bytes) {
    long memory = Cl.createBuffer(context, flags, bytes);
    if (Cl.failed(memory)) {
      throw cannotAllocate("clCreateBuffer", memory, bytes);
    }
    return memory;
  }

  private void checkFirstUse(String call, long result, long memory, long bytes) {
    if (Cl.failed(result)) {
      Cl.releaseMemory(memory);
      throw cannotAllocate(call, result, bytes);
    }
  }

  private Failure cannotAllocate(String call, long error, long bytes) {
    String remedy;
    if (error == Cl.CL_INVALID_BUFFER_SIZE) {
      long most = Cl.number(Cl.deviceInfo(id, Cl.CL_DEVICE_MAX_MEM_ALLOC_SIZE));
      remedy = "use buffers of at most " + most + " bytes";
    } else if (error == Cl.CL_MEM_OBJECT_ALLOCATION_FAILURE
        || error == Cl.CL_OUT_OF_RESOURCES
        || error == Cl.CL_OUT_OF_HOST_MEMORY) {
      remedy = "close other buffers, or ask for less";
    } else {
      return Cl.failure(call, error);
    }
    return new Failure(
        ErrorClass.NO_MEM,
        String.format(
            "out of device memory: %s of %s bytes on %s failed with %s; %s",
            call, bytes, name, Cl.nameOf(error), remedy));
  }

  @Override
  public void free(long handle) {
    Cl.check("clReleaseMemObject", Cl.releaseMemory(handle));
  }

  @Override
  public void freePinned(long address) {
    Long memory = pinned.remove(address);
    if (memory == null) {
      throw new Failure(ErrorClass.INTERN, hex(address) + " is not pinned; report this bug");
    }
    long unmapped = Cl.unmap(queue, memory, address);
    Cl.finish(queue);
    free(memory);
    Cl.check("clEnqueueUnmapMemObject", unmapped);
  }

  @Override
  public void checkForeign(long handle, long bytes) {
    if (Cl.check("checking a cl_mem", Cl.sharesDriver(handle, context)) == 0
        || memoryInfo(handle, Cl.CL_MEM_TYPE) != Cl.CL_MEM_OBJECT_BUFFER) {
      throw badBuffer(handle, "is not an OpenCL buffer; pass a cl_mem from clCreateBuffer");
    }
    if (memoryInfo(handle, Cl.CL_MEM_CONTEXT) != context) {
      throw badBuffer(handle, "is of another OpenCL context; create it in DeviceBuffer.context()");
    }
    if ((memoryInfo(handle, Cl.CL_MEM_FLAGS) & RESTRICTED) != 0) {
      throw badBuffer(handle, "limits who may read or write it; create it with CL_MEM_READ_WRITE");
    }
    long size = memoryInfo(handle, Cl.CL_MEM_SIZE);
    if (size < bytes) {
      throw badBuffer(handle, "holds " + size + " bytes, not " + bytes + "; pass its true size");
    }
  }

  private static long memoryInfo(long memory, int name) {
    return Cl.number(Cl.memoryInfo(memory, name));
  }

  private static Failure badBuffer(long handle, String problem) {
    return new Failure(ErrorClass.BUFFER, hex(handle) + " " + problem);
  }

  private static String hex(long handle) {
    return "0x" + Long.toHexString(handle);
  }

  @Override
  public Stream stream() {
    return new OpenClStream(
        this, kernels, Cl.check("clCreateCommandQueue", Cl.createQueue(context, id)));
  }

  @Override
  public void checkStream(long programStream) {
    if (Cl.check("checking a cl_command_queue", Cl.sharesDriver(programStream, context)) == 0
        || Cl.number(Cl.queueInfo(programStream, Cl.CL_QUEUE_CONTEXT)) != context) {
      throw new Failure(
          ErrorClass.ARG,
          hex(programStream)
              + " is not a queue of this rank's OpenCL context, which has no default one; pass a cl_command_queue that was created in DeviceBuffer.context()");
    }
  }

  @Override
  public Event record(long programStream) {
    return OpenClEvent.record(programStream);
  }

  @Override
  public byte @Nullable [] export(long handle) {
    return null;
  }

  @Override
  public long attach(byte[] exported) {
    throw noIpc();
  }

  @Override
  public void detach(long handle) {
    throw noIpc();
  }

  private static Failure noIpc() {
    return new Failure(
        ErrorClass.UNSUPPORTED_OPERATION,
        "OpenCL shares no memory between processes; set gpu=cuda or gpu=hip for that");
  }

  @Override
  public void whileCurrent(Runnable calls) {
    calls.run();
  }
}
