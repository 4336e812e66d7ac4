package tutti.internal.runtime;

import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.device.DeviceHeap;
import tutti.internal.device.DeviceProvider;
import tutti.internal.job.Job;
import tutti.internal.registry.ComponentRegistry;
import tutti.spi.Component;
import tutti.spi.Parameters;

/** Opens this process's device when a program first asks for it, and closes its heap at the end. */
public final class Devices {
  private final ComponentRegistry registry;
  private final Job job;
  private final Parameters parameters;
  private @Nullable DeviceHeap heap;
  private boolean closed;

  Devices(ComponentRegistry registry, Job job, Parameters parameters) {
    this.registry = registry;
    this.job = job;
    this.parameters = parameters;
  }

  synchronized DeviceHeap heap() {
    requireOpen();
    if (heap == null) {
      heap = new DeviceHeap(provider().device(job, parameters));
    }
    return heap;
  }

  /** Opens a device by its ordinal, unless it is open. Throws if another one is. */
  public synchronized void use(int ordinal) {
    requireOpen();
    provider().useDevice(ordinal, parameters);
  }

  /** Counts the devices to choose from. */
  public int count() {
    return provider().deviceCount(parameters);
  }

  private void requireOpen() {
    if (closed) {
      throw finalized();
    }
  }

  private DeviceProvider provider() {
    for (Component component : registry.components()) {
      if (component instanceof DeviceProvider provider) {
        return provider;
      }
    }
    throw new Failure(
        ErrorClass.OTHER,
        "no component provides devices; if mpi.jar was merged into another jar, merge its META-INF/services files too");
  }

  /** Ends the use of the device, and returns how many pinned chunks were not released. */
  synchronized int close() {
    closed = true;
    if (heap == null) {
      return 0;
    }
    heap.close();
    return heap.chunksInUse();
  }

  static Failure finalized() {
    return new Failure(ErrorClass.NONE, "MPI is finalised; use device memory before MPI.Finalize");
  }
}
