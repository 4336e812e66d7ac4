package tutti.internal.gpu;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import tutti.internal.Failure;
import tutti.internal.coll.SelectionTable.ModuleRules;
import tutti.internal.device.Device;
import tutti.internal.gpu.ipc.IpcPath;
import tutti.internal.gpu.nccl.NcclPath;
import tutti.internal.gpu.team.GpuProtocol;
import tutti.internal.gpu.team.GpuTeam;
import tutti.internal.gpu.team.SharedResource;
import tutti.internal.operation.Operation;

/** A communicator's paths. Each is set up when a call first needs it, on all ranks together. */
final class TeamPaths {
  /** The paths that the communicator may take, the preferred first. */
  final List<String> names;

  private final GpuContext context;
  private final GpuTeam team;
  private final NcclPath.Dispatcher dispatcher;
  private final Pipeline pipeline;

  /** Whether each resource that this communicator has asked for may be used. */
  private final Map<SharedResource, Boolean> usable = new HashMap<>();

  private SharedPaths shared;
  private int member;
  private @Nullable ModuleRules rules;
  private @Nullable NcclPath nccl;

  /** Null until every rank is known to have its device. */
  private @Nullable DevicePlans plans;

  /** A rank whose device can only copy, or -1 if there is none. */
  private int rankWithoutKernels = -1;

  TeamPaths(GpuContext context, GpuTeam team, NcclPath.Dispatcher dispatcher) {
    this.context = context;
    this.team = team;
    this.dispatcher = dispatcher;
    names = context.pathsOf(team.layout());
    pipeline = new Pipeline(team, context.segmentBytes);
    shared = new SharedPaths(context);
  }

  void connect(ModuleRules fallback) {
    rules = fallback;
  }

  /** Makes a persistent collective's paths use the resources of its parent's. */
  void shareWith(TeamPaths parent) {
    shared = parent.shared;
    member = shared.addMember();
  }

  /** Returns path nccl if it is set up and has the call. */
  @Nullable NcclPath ncclFor(Operation operation) {
    return nccl != null && NcclPath.serves(operation) ? nccl : null;
  }

  @Nullable Pipeline pipelineFor(Operation operation) {
    return names.contains(GpuContext.PIPELINE) && pipeline.serves(operation) ? pipeline : null;
  }

  /**
   * Finds the first path for a call that is on devices everywhere, and that path nccl has not
   * taken.
   *
   * @param ncclReady runs instead if this call has set path nccl up
   * @param next gets the path's name and the path, which is null if none serves
   */
  void choose(Runnable ncclReady, BiConsumer<String, @Nullable GpuProtocol> next) {
    Runnable again = () -> choose(ncclReady, next);
    if (plans == null) {
      openDevices(again, () -> next.accept("", null));
      return;
    }
    Operation operation = team.operation();
    for (String name : names) {
      if (name.equals(NcclPath.NAME)) {
        if (needsNcclSetUp(operation)) {
          prepare(shared.nccl(), () -> useNccl(ncclReady), again);
          return;
        }
        continue;
      }
      IpcPath ipc = name.equals("ipc") ? shared.ipc(team) : null;
      GpuProtocol path =
          ipc != null
              ? ipc.forMember(team, shared.lock, member)
              : name.equals(GpuContext.PIPELINE) ? pipeline : plans;
      if (!path.serves(operation) || !usable.getOrDefault(ipc, true) || lacksKernels(path)) {
        continue;
      }
      if (ipc != null && !usable.containsKey(ipc)) {
        prepare(ipc, again, again);
      } else {
        next.accept(name, path);
      }
      return;
    }
    next.accept("", null);
  }

  private boolean needsNcclSetUp(Operation operation) {
    return team.layout().size() > 1
        && context.nccl().hasLibrary()
        && NcclPath.serves(operation)
        && !usable.containsKey(shared.nccl());
  }

  private void useNccl(Runnable next) {
    nccl = new NcclPath(shared.nccl(), team, member, dispatcher);
    next.run();
  }

  private void prepare(SharedResource resource, Runnable ifUsable, Runnable otherwise) {
    shared.prepare(
        resource,
        team,
        member,
        ready -> {
          usable.put(resource, ready);
          (ready ? ifUsable : otherwise).run();
        });
  }

  private boolean lacksKernels(GpuProtocol path) {
    boolean lacks =
        rankWithoutKernels >= 0
            && team.operation().collective().reducer() != null
            && path.reducesWithKernels();
    if (lacks && rankWithoutKernels == team.layout().rank()) {
      context.warnOfNoKernels();
    }
    return lacks;
  }

  /** A rank with no bytes in the call may not have opened its device yet, and may fail to. */
  private void openDevices(Runnable ifAlike, Runnable otherwise) {
    long[] words;
    try {
      team.stream();
      Device device = team.device();
      words = new long[] {device.backend().hashCode(), device.hasKernels() ? 1 : 0};
    } catch (Failure noDevice) {
      words = new long[2];
    }
    team.allgather(words, all -> (compareDevices(all) ? ifAlike : otherwise).run());
  }

  /** Takes two words from each rank: its back end's hash or 0, and whether it has kernels. */
  private boolean compareDevices(long[] words) {
    rankWithoutKernels = -1;
    for (int rank = team.layout().size() - 1; rank >= 0; rank--) {
      if (words[2 * rank] == 0 || words[2 * rank] != words[0]) {
        return false;
      }
      if (words[2 * rank + 1] == 0) {
        rankWithoutKernels = rank;
      }
    }
    plans =
        new DevicePlans(
            team, Objects.requireNonNull(rules).rules(), context.scratch(), context.segmentBytes);
    return true;
  }

  void close() {
    if (nccl != null) {
      nccl.close();
    }
    shared.removeMember();
  }
}
