package tutti.internal.gpu;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tutti.internal.gpu.ipc.IpcPath;
import tutti.internal.gpu.nccl.NcclComm;
import tutti.internal.gpu.team.GpuTeam;
import tutti.internal.gpu.team.SharedResource;
import tutti.internal.gpu.team.TeamLock;

/**
 * The NCCL communicator and the IPC lease of a communicator. Its persistent collectives, each of
 * which runs on a duplicate, share them. A member's number is equal on all ranks, and is 0 for the
 * communicator itself.
 */
final class SharedPaths {
  /** Held to prepare a resource, and to run path ipc. */
  final TeamLock lock = new TeamLock();

  private final GpuContext context;
  private final Map<SharedResource, Boolean> prepared = new HashMap<>();
  private @Nullable NcclComm nccl;
  private @Nullable IpcPath ipc;
  private int lastMember;
  private int members = 1;

  SharedPaths(GpuContext context) {
    this.context = context;
  }

  /** Adds a persistent collective, and returns its number. */
  int addMember() {
    members++;
    return ++lastMember;
  }

  void removeMember() {
    if (--members == 0) {
      prepared.keySet().forEach(SharedResource::close);
    }
  }

  NcclComm nccl() {
    if (nccl == null) {
      nccl = context.nccl().open();
    }
    return nccl;
  }

  IpcPath ipc(GpuTeam team) {
    if (ipc == null) {
      ipc = context.ipc().open(team.layout());
    }
    return ipc;
  }

  /** Prepares a resource, unless another member has, and reports whether it may be used. */
  void prepare(SharedResource resource, GpuTeam team, int member, Consumer<Boolean> outcome) {
    lock.acquire(
        team,
        member,
        release -> {
          Consumer<Boolean> report =
              ready -> {
                prepared.put(resource, ready);
                if (!ready) {
                  resource.close();
                }
                release.run();
                outcome.accept(ready);
              };
          Boolean known = prepared.putIfAbsent(resource, false);
          if (known == null) {
            resource.prepare(team, report);
          } else {
            report.accept(known);
          }
        });
  }
}
