package tutti.internal.gpu.backend;

import static tutti.internal.gpu.backend.CudaErrors.check;
import static tutti.internal.gpu.backend.CudaErrors.checkRelease;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.device.Device;
import tutti.internal.device.Event;
import tutti.internal.device.Stream;

/** A CUDA or HIP device, used through its primary context. A handle is a device address. */
final class CudaDevice implements Device {
  private final String backend;
  private final int gpu;
  private final CudaIdentity identity;
  private final CudaKernels kernels;
  private final CudaEvents events;
  private final long context;

  /** Null unless frees are deferred. Guarded by this object. */
  private @Nullable List<Runnable> deferredFrees;

  CudaDevice(String backend, int gpu) {
    this.backend = backend;
    this.gpu = gpu;
    identity = CudaIdentity.of(gpu);
    kernels = new CudaKernels(gpu);
    events = new CudaEvents(gpu);
    context = check(gpu, CudaCalls.retain(gpu), "be opened");
  }

  @Override
  public String backend() {
    return backend;
  }

  @Override
  public String name() {
    return identity.name();
  }

  @Override
  public int ordinal() {
    return gpu / 2;
  }

  @Override
  public long identity() {
    return identity.hash();
  }

  @Override
  public boolean hasAddresses() {
    return true;
  }

  /** The reason is dropped: if the device itself has failed, its next copy says so. */
  @Override
  public boolean hasKernels() {
    try {
      return kernels.function(DeviceKernel.MOVE_RUNS) != 0;
    } catch (Failure unavailable) {
      return false;
    }
  }

  @Override
  public long context() {
    return context;
  }

  @Override
  public long allocate(long bytes) {
    long address = CudaCalls.allocate(gpu, Math.max(bytes, 1));
    return check(gpu, address, "allocate " + bytes + " bytes");
  }

  @Override
  public void free(long handle) {
    freeUnlessDeferred(() -> checkRelease(gpu, CudaCalls.free(gpu, handle), "free memory"));
  }

  private void freeUnlessDeferred(Runnable free) {
    synchronized (this) {
      if (deferredFrees != null) {
        deferredFrees.add(free);
        return;
      }
    }
    free.run();
  }

  @Override
  public void deferFrees(boolean defers) {
    List<Runnable> due;
    synchronized (this) {
      due = deferredFrees == null ? List.of() : deferredFrees;
      deferredFrees = defers ? new ArrayList<>(due) : null;
    }
    try {
      if (!defers) {
        due.forEach(Runnable::run);
      }
    } catch (Failure ignored) {
      // A device that cannot free fails its next transfer too, whose caller can be told.
    }
  }

  @Override
  public void checkForeign(long handle, long bytes) {
    long owner = CudaCalls.owner(gpu, handle);
    if (CudaErrors.status(owner) == CudaErrors.INVALID_VALUE || owner == CudaCalls.HOST) {
      throw badAddress(
          handle,
          (owner < 0 ? "is host memory or is not allocated" : "is pinned host memory")
              + "; pass the address of device memory, or pass host memory as a direct buffer");
    }
    if (check(gpu, owner, "look up an address") != ordinal()) {
      throw badAddress(
          handle,
          "is on device %s, but this rank uses device %s; allocate it on DeviceBuffer.device(), or call DeviceBuffer.useDevice(%s) right after Init"
              .formatted(owner, ordinal(), owner));
    }
    long confinedTo = check(gpu, CudaCalls.contextOf(gpu, handle), "look up an address");
    if (confinedTo != 0 && confinedTo != context) {
      throw badAddress(
          handle,
          "belongs to context 0x%x, but Tutti uses the device's primary context 0x%x; allocate it while DeviceBuffer.context() is current, instead of one from cuCtxCreate"
              .formatted(confinedTo, context));
    }
    long left = mappedFrom(handle, bytes);
    if (bytes > left) {
      throw badAddress(
          handle, "is " + left + " bytes from its allocation's end; wrap those, not " + bytes);
    }
  }

  /**
   * Counts the mapped bytes from an address on, until there are enough. A growable allocator makes
   * several mappings in one reserved range, and the driver reports only one mapping at a time.
   */
  private long mappedFrom(long address, long wanted) {
    long found = check(gpu, CudaCalls.bytesFrom(gpu, address), "look up an address");
    long start = found < wanted ? CudaCalls.rangeStart(gpu, address) : 0;
    while (found < wanted && start > 0 && CudaCalls.rangeStart(gpu, address + found) == start) {
      long more = CudaCalls.bytesFrom(gpu, address + found);
      if (more <= 0) {
        break;
      }
      found += more;
    }
    return found;
  }

  private Failure badAddress(long address, String problem) {
    return new Failure(
        ErrorClass.BUFFER, "for " + backend + ", 0x" + Long.toHexString(address) + " " + problem);
  }

  @Override
  public long allocatePinned(long bytes) {
    long address = CudaCalls.allocatePinned(gpu, Math.max(bytes, 1));
    return check(gpu, address, "pin " + bytes + " bytes of host memory");
  }

  @Override
  public void freePinned(long address) {
    freeUnlessDeferred(
        () -> checkRelease(gpu, CudaCalls.freePinned(gpu, address), "free pinned memory"));
  }

  @Override
  public Stream stream() {
    return new CudaStream(this, gpu, kernels, events);
  }

  @Override
  public void checkStream(long programStream) {
    events.checkStream(programStream);
  }

  @Override
  public Event record(long programStream) {
    return events.record(programStream);
  }

  @Override
  public byte @Nullable [] export(long handle) {
    byte[] exported = new byte[CudaCalls.IPC_BYTES];
    long outcome = CudaCalls.export(gpu, handle, exported);
    if (CudaErrors.status(outcome) == CudaErrors.NOT_SUPPORTED) {
      return null;
    }
    check(gpu, outcome, "export memory");
    return exported;
  }

  @Override
  public long attach(byte[] exported) {
    if (exported.length != CudaCalls.IPC_BYTES) {
      throw new Failure(
          ErrorClass.ARG,
          "an IPC handle of " + exported.length + " bytes is not " + backend + "'s; set gpu alike");
    }
    return check(gpu, CudaCalls.attach(gpu, exported), "attach another process's memory");
  }

  @Override
  public void detach(long handle) {
    checkRelease(gpu, CudaCalls.detach(gpu, handle), "detach another process's memory");
  }

  @Override
  public void whileCurrent(Runnable calls) {
    long entered = check(gpu, CudaCalls.enter(gpu), "be made current");
    try {
      calls.run();
    } finally {
      CudaCalls.leave(gpu, entered);
    }
  }
}
