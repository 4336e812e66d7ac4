package tutti.internal.gpu.ipc;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tutti.internal.coll.TeamLayout;
import tutti.internal.gpu.team.GpuProtocol;
import tutti.internal.gpu.team.GpuTeam;
import tutti.internal.gpu.team.SharedResource;
import tutti.internal.gpu.team.TeamLock;
import tutti.internal.operation.Operation;
import tutti.internal.reduce.Kernel;
import tutti.spi.Collective;

/**
 * The path {@code ipc} for a communicator and its persistent collectives, which take turns on one
 * lease of each rank's scratch. Every call ends with a barrier that follows all its reads, so no
 * rank reads a lease between calls, and closing can release it at once.
 */
public final class IpcPath implements SharedResource {
  private final Ipc ipc;
  private final TeamLayout layout;
  private final long[] leases;
  private long lease = -1;

  IpcPath(Ipc ipc, TeamLayout layout) {
    this.ipc = ipc;
    this.layout = layout;
    leases = new long[layout.size()];
  }

  /** Returns the path as one of those that share it runs it, under their lock. */
  public GpuProtocol forMember(GpuTeam team, TeamLock lock, int member) {
    return new GpuProtocol() {
      @Override
      public boolean reducesWithKernels() {
        return true;
      }

      @Override
      public boolean serves(Operation operation) {
        return IpcPath.this.serves(operation);
      }

      @Override
      public void run(Runnable done) {
        lock.acquire(team, member, release -> IpcPath.this.run(team, release, done));
      }
    };
  }

  private boolean serves(Operation operation) {
    return layout.nodeCount() == 1
        && layout.size() > 1
        && Slices.alignDown(
                halfBytes() / (layout.size() - 1), (Kernel) operation.collective().reducer())
            > 0
        && operation.collective().kind() != Collective.BARRIER;
  }

  private void run(GpuTeam team, Runnable release, Runnable done) {
    Runnable end =
        () -> {
          release.run();
          done.run();
        };
    new IpcCollective(this, team, end).start();
  }

  @Override
  public void prepare(GpuTeam team, Consumer<Boolean> outcome) {
    RuntimeException failure = null;
    try {
      lease = ipc.lease();
    } catch (RuntimeException e) {
      failure = e;
    }
    long[] words = ipc.exported(Ipc.HANDLE_WORDS + 1);
    words[Ipc.HANDLE_WORDS] = lease;
    String refusal =
        lease >= 0 ? null : "its device has no IPC, or all of coll_gpu_ipc_leases are taken";
    ipc.agreement.agree(team, refusal, failure, words, exports -> attach(team, exports, outcome));
  }

  private void attach(GpuTeam team, long @Nullable [][] exports, Consumer<Boolean> outcome) {
    if (exports == null) {
      outcome.accept(false);
      return;
    }
    RuntimeException failure = null;
    try {
      for (int rank = 0; rank < leases.length; rank++) {
        leases[rank] = exports[rank][Ipc.HANDLE_WORDS];
        if (rank != layout.rank()) {
          ipc.attach(layout.processes()[rank], exports[rank]);
        }
      }
    } catch (RuntimeException e) {
      failure = e;
    }
    ipc.agreement.agree(team, null, failure, new long[0], all -> outcome.accept(all != null));
  }

  @Override
  public void close() {
    if (lease >= 0) {
      ipc.release(lease);
      lease = -1;
    }
  }

  long halfBytes() {
    return ipc.leaseBytes / 2;
  }

  /** Returns the handle of a rank's scratch. */
  long scratch(int rank) {
    return rank == layout.rank() ? ipc.ownScratch() : ipc.scratchOf(layout.processes()[rank]);
  }

  /** Returns the offset in a rank's scratch of the half that it writes in a round. */
  long half(int rank, long round) {
    return leases[rank] + round % 2 * halfBytes();
  }
}
