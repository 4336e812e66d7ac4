package tutti.internal.gpu;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tutti.internal.coll.SelectionTable;
import tutti.internal.coll.TeamLayout;
import tutti.internal.device.Device;
import tutti.internal.device.DeviceProvider;
import tutti.internal.gpu.ipc.Ipc;
import tutti.internal.gpu.nccl.Nccl;
import tutti.internal.gpu.nccl.NcclPath;
import tutti.internal.gpu.team.GpuParameters;
import tutti.internal.gpu.team.PendingEvents;
import tutti.internal.job.Job;
import tutti.internal.operation.OperationPool;
import tutti.internal.param.NameList;
import tutti.internal.param.Settings;
import tutti.spi.CollModule;
import tutti.spi.Parameters;
import tutti.spi.Team;

/** What all communicators of a process share. It opens the device only when a path needs it. */
final class GpuContext {
  static final String PIPELINE = "pipeline";

  /** What the paths hold on the device, once it is open. */
  private record Resources(Scratch scratch, Ipc ipc, Nccl nccl) {}

  final PendingEvents pending;
  final long minBytes;
  final long segmentBytes;
  final boolean verbose;

  /** How many calls of all communicators await their dispatch, or run on a path. */
  int queuedCalls;

  /** How many of those have begun their exchange. */
  int dispatchedCalls;

  private final DeviceProvider provider;
  private final Job job;
  private final Parameters parameters;
  private final OperationPool operations;
  private final List<String> paths =
      new ArrayList<>(List.of(NcclPath.NAME, "ipc", PIPELINE, "plan"));
  private @Nullable Resources resources;
  private final BooleanSupplier isBusy;
  private boolean warnedOfNoKernels;

  GpuContext(DeviceProvider provider, Job job, Parameters parameters, OperationPool operations) {
    this.provider = provider;
    this.job = job;
    this.parameters = parameters;
    this.operations = operations;

    NameList admitted = NameList.parse(GpuParameters.PATHS, (Settings) parameters, paths);
    paths.removeIf(path -> !admitted.admits(path));
    minBytes = parameters.get(GpuParameters.MIN_SIZE);
    segmentBytes = parameters.get(GpuParameters.SEGMENT);
    verbose = parameters.get(SelectionTable.VERBOSE);
    pending = new PendingEvents(operations.progress());
    isBusy = () -> queuedCalls > 0 || !pending.isEmpty();
  }

  CollModule open(Team team) {
    return new GpuModule(this, (TeamLayout) team);
  }

  Device device() {
    return provider.device(job, parameters);
  }

  /** Returns the names of the paths that a team may take, the preferred first. */
  List<String> pathsOf(Team team) {
    List<String> names = new ArrayList<>(paths);
    // The pipeline gains from the host's shared memory, which does not help one rank on each host.
    if (team.nodeCount() == team.size() && names.remove(PIPELINE)) {
      names.add(PIPELINE);
    }
    return names;
  }

  void warnOfNoKernels() {
    if (!warnedOfNoKernels) {
      warnedOfNoKernels = true;
      System.err.println(
          "tutti: warning: rank %s cannot load device kernels, so reductions cross the host; build mpi.jar with nvcc, or put NVRTC or hiprtc on LD_LIBRARY_PATH"
              .formatted(job.rank()));
    }
  }

  /** Lets calls on device memory go on while the program is outside MPI. */
  void startProgressThread() {
    operations.startProgressThreadFor(isBusy, job.rank());
  }

  boolean hasLaunchedAhead() {
    return resources != null && resources.nccl.hasLaunchedAhead();
  }

  void pauseLaunchingAhead() {
    if (resources != null) {
      resources.nccl.pauseLaunchingAhead();
    }
  }

  Scratch scratch() {
    return resources().scratch;
  }

  Ipc ipc() {
    return resources().ipc;
  }

  Nccl nccl() {
    return resources().nccl;
  }

  private Resources resources() {
    if (resources == null) {
      Device device = device();
      resources =
          new Resources(
              new Scratch(device),
              new Ipc(device, parameters),
              new Nccl(device, parameters, operations, pending));
    }
    return resources;
  }

  int leases() {
    return resources == null
        ? 0
        : resources.scratch.inUse() + resources.ipc.leases() + resources.nccl.leases();
  }

  void disconnect() {
    if (resources != null) {
      resources.nccl.disconnect();
      resources.ipc.disconnect();
    }
  }

  void close() {
    if (resources != null) {
      resources.nccl.close();
      resources.ipc.close();
      resources.scratch.close();
    }
  }
}
