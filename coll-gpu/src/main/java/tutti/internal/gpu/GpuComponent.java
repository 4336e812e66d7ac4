package tutti.internal.gpu;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.coll.ComponentLifecycle;
import tutti.internal.coll.Executors;
import tutti.internal.device.Device;
import tutti.internal.device.DeviceProvider;
import tutti.internal.gpu.team.GpuParameters;
import tutti.internal.job.Job;
import tutti.spi.CollComponent;
import tutti.spi.CollModule;
import tutti.spi.Parameter;
import tutti.spi.Parameters;
import tutti.spi.Team;

/**
 * Provides this rank's device, and serves collectives in jobs that set {@code gpu}. A job that
 * neither sets it nor uses device buffers loads only this class and {@link GpuParameters}.
 */
public final class GpuComponent implements CollComponent, ComponentLifecycle, DeviceProvider {
  private @Nullable Device device;
  private @Nullable GpuContext context;

  @Override
  public String name() {
    return "gpu";
  }

  @Override
  public String description() {
    return "Collectives on device memory: NCCL or RCCL, IPC, device kernels, pipelined staging";
  }

  @Override
  public int priority() {
    return 100;
  }

  @Override
  public List<Parameter<?>> parameters() {
    return GpuParameters.ALL;
  }

  @Override
  public synchronized Device device(Job job, Parameters parameters) {
    if (device == null) {
      device = DeviceChoice.open(parameters.get(GpuParameters.GPU), job);
    }
    return device;
  }

  @Override
  public synchronized void useDevice(int ordinal, Parameters parameters) {
    if (device == null) {
      device = DeviceChoice.open(parameters.get(GpuParameters.GPU), ordinal);
    } else if (device.ordinal() != ordinal) {
      throw new Failure(
          ErrorClass.OTHER,
          "this rank has opened device %s, and cannot change to %s; call useDevice right after Init, before any other use of DeviceBuffer and any collective"
              .formatted(device.ordinal(), ordinal));
    }
  }

  @Override
  public int deviceCount(Parameters parameters) {
    return DeviceChoice.backend(parameters.get(GpuParameters.GPU)).count();
  }

  @Override
  public void join(Job job, Parameters parameters, Executors executors) {
    String backend = parameters.get(GpuParameters.GPU);
    if (!backend.equals(GpuParameters.UNSET) && !backend.equals(GpuParameters.OFF)) {
      context = new GpuContext(this, job, parameters, executors.operations());
    }
  }

  @Override
  public void connect() {}

  @Override
  public @Nullable CollModule open(Team team, Parameters parameters) {
    return context == null ? null : context.open(team);
  }

  @Override
  public void disconnect() {
    if (context != null) {
      context.disconnect();
    }
  }

  @Override
  public int leases() {
    return context == null ? 0 : context.leases();
  }

  /** The device stays open: the program's own kernels may use its buffers after Finalize. */
  @Override
  public void leave() {
    if (context != null) {
      context.close();
    }
  }
}
