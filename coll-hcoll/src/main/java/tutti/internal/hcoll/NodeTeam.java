package tutti.internal.hcoll;

import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.coll.Handshake;
import tutti.internal.op.Driver;
import tutti.internal.op.Operation;
import tutti.spi.Algorithm;
import tutti.spi.Collective;
import tutti.spi.OpClass;
import tutti.spi.Rule;

/** One communicator's team in the C core, which runs its operations first in, first out. */
final class NodeTeam implements Handshake {
  private final Arenas arenas;
  private final NodeProgress progress;
  private final int[] processes;
  private final int lease;
  private final long team;
  private final ArrayDeque<Operation> queue = new ArrayDeque<>(1);
  private boolean headStarted;
  private boolean watched;

  private NodeTeam(Arenas arenas, NodeProgress progress, int[] processes, int lease, long team) {
    this.arenas = arenas;
    this.progress = progress;
    this.processes = processes;
    this.lease = lease;
    this.team = team;
  }

  /** Returns null if this rank has run out of regions or memory. */
  static @Nullable NodeTeam open(Arenas arenas, NodeProgress progress, int rank, int[] processes) {
    int lease = arenas.lease();
    if (lease == Arenas.NO_LEASE) {
      return null;
    }
    long team = Hcoll.createTeam(rank, processes.length);
    if (team == 0) {
      arenas.giveBack(lease);
      return null;
    }
    return new NodeTeam(arenas, progress, processes, lease, team);
  }

  @Override
  public List<Rule> rules() {
    long whole = processes.length == 2 ? Long.MAX_VALUE : 2048;
    long any = Long.MAX_VALUE;
    return List.of(
        rule(Collective.BARRIER, any, "flags", Hcoll.BARRIER),
        rule(Collective.BCAST, any, "pipeline", Hcoll.BCAST),
        rule(Collective.REDUCE, whole, "flat", Hcoll.REDUCE),
        rule(Collective.REDUCE, any, "sliced", Hcoll.REDUCE_SLICED),
        rule(Collective.ALLREDUCE, whole, "flat", Hcoll.ALLREDUCE),
        rule(Collective.ALLREDUCE, any, "sliced", Hcoll.ALLREDUCE_SLICED));
  }

  private Rule rule(Collective collective, long maxBytes, String name, int algorithm) {
    return new Rule(collective, 0, maxBytes, OpClass.PREDEFINED, new Native(name, algorithm));
  }

  @Override
  public long token() {
    return lease;
  }

  @Override
  public void connect(long[] tokens) {
    for (int rank = 0; rank < processes.length; rank++) {
      Hcoll.attach(team, rank, arenas.address(processes[rank], (int) tokens[rank]));
    }
  }

  @Override
  public void close() {
    Hcoll.destroyTeam(team);
    arenas.giveBack(lease);
  }

  private void submit(Operation operation) {
    if (queue.isEmpty()) {
      int status = progress.call(team, operation, true);
      if (finishIfOver(operation, status)) {
        return;
      }
      headStarted = true;
    }
    queue.addLast(operation);
    if (!watched) {
      watched = true;
      progress.watch(this);
    }
  }

  /** Works on the oldest operation, and returns whether anything moved. */
  boolean advance() {
    Operation head = queue.getFirst();
    int status = progress.call(team, head, !headStarted);
    headStarted = status != Hcoll.DONE && status != Hcoll.MISMATCH;
    if (!headStarted) {
      finishIfOver(queue.removeFirst(), status);
    }
    return status != Hcoll.STALLED;
  }

  /** Returns whether the team needs no more polling. */
  boolean retireIfIdle() {
    watched = !queue.isEmpty();
    return !watched;
  }

  private static boolean finishIfOver(Operation operation, int status) {
    if (status == Hcoll.MISMATCH) {
      operation.fail(
          new Failure(
              ErrorClass.TRUNCATE,
              "another rank's call is not a "
                  + operation.collective()
                  + " of "
                  + operation.selectionBytes()
                  + " bytes with root "
                  + operation.peer()
                  + "; make the same collectives in the same order, with matching counts and roots"));
    } else if (status != Hcoll.DONE) {
      return false;
    }
    operation.finish();
    return true;
  }

  private final class Native implements Algorithm, Driver {
    private final String name;
    private final int algorithm;

    Native(String name, int algorithm) {
      this.name = name;
      this.algorithm = algorithm;
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public void start(Operation operation) {
      operation.setTicket(algorithm);
      submit(operation);
    }
  }
}
