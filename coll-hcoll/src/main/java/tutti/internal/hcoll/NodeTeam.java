package tutti.internal.hcoll;

import java.nio.LongBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.base.Threshold;
import tutti.internal.coll.Handshake;
import tutti.internal.coll.Tunable;
import tutti.internal.memory.Memory;
import tutti.internal.op.Driver;
import tutti.internal.op.Operand;
import tutti.internal.op.Operation;
import tutti.internal.pml.Channel;
import tutti.spi.Algorithm;
import tutti.spi.Collective;
import tutti.spi.OpClass;
import tutti.spi.Rule;

/**
 * A group of ranks in the C core, which runs its operations first in, first out. It is the whole
 * module of a communicator that is one group.
 */
final class NodeTeam implements Handshake, Tunable {
  private final Host host;
  private final Arenas arenas;
  private final NodeProgress progress;
  private final int[] processes;
  private final int lease;
  private final long team;
  private final ArrayDeque<Operation> queue = new ArrayDeque<>(1);
  private @Nullable LongBuffer table;
  private boolean headStarted;
  private boolean watched;

  private NodeTeam(Host host, int[] processes, int lease, long team) {
    this.host = host;
    this.arenas = host.arenas;
    this.progress = host.progress;
    this.processes = processes;
    this.lease = lease;
    this.team = team;
  }

  /** Returns null if this rank has run out of regions or memory. */
  static @Nullable NodeTeam open(Host host, int rank, int[] processes) {
    int lease = host.arenas.lease();
    if (lease == Arenas.NO_LEASE) {
      return null;
    }
    long team = Hcoll.createTeam(rank, processes.length);
    if (team == 0) {
      host.arenas.giveBack(lease);
      return null;
    }
    return new NodeTeam(host, processes, lease, team);
  }

  @Override
  public List<Rule> rules() {
    List<Rule> rules = new ArrayList<>();
    for (Threshold row : host.thresholds(processes.length)) {
      if (Algorithms.inOneGroup(row.collective()).contains(row.algorithm())) {
        rules.add(rule(row.collective(), row.minBytes(), row.maxBytes(), row.algorithm()));
      }
    }
    return rules;
  }

  @Override
  public List<Rule> candidates() {
    List<Rule> rules = new ArrayList<>();
    for (Collective collective : Collective.values()) {
      for (String name : Algorithms.inOneGroup(collective)) {
        rules.add(rule(collective, 0, Long.MAX_VALUE, name));
      }
    }
    return rules;
  }

  private Rule rule(Collective collective, long minBytes, long maxBytes, String name) {
    Native algorithm = new Native(name, Algorithms.numberOf(collective, name));
    return new Rule(collective, minBytes, maxBytes, OpClass.PREDEFINED, algorithm);
  }

  @Override
  public long token() {
    return lease;
  }

  @Override
  public void connect(long[] tokens, Channel channel) {
    for (int rank = 0; rank < processes.length; rank++) {
      Hcoll.attach(team, rank, arenas.address(processes[rank], (int) tokens[rank]));
    }
    String singleCopy = host.parameters.get(HcollComponent.SINGLE_COPY);
    if (singleCopy.equals("never")) {
      Hcoll.refuseLoans(team);
    } else if (singleCopy.equals("auto")) {
      Hcoll.lendOnlyUnchanged(team);
    }
  }

  @Override
  public void close() {
    Hcoll.destroyTeam(team);
    arenas.giveBack(lease);
  }

  private void submit(Operation operation) {
    if (queue.isEmpty()) {
      int status = start(operation);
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

  private int start(Operation operation) {
    if (NodeProgress.isTabulated(operation)) {
      if (table == null) {
        table = Memory.view(Hcoll.table(team), 4 * Long.BYTES * processes.length).asLongBuffer();
      }
      int rank = operation.channel().rank();
      tabulate(table, 0, operation.input(), rank);
      tabulate(table, 2 * processes.length, operation.output(), rank);
    }
    return progress.call(team, operation, true);
  }

  /** Writes an {@code hcoll_block} for each rank. A single block is this rank's entry. */
  private void tabulate(LongBuffer entries, int start, Operand operand, int self) {
    boolean each = operand.isTabulated();
    for (int rank = 0; rank < processes.length; rank++) {
      entries.put(start + 2 * rank, each ? operand.offset(rank) : 0);
      entries.put(
          start + 2 * rank + 1, each ? operand.bytes(rank) : rank == self ? operand.bytes() : 0);
    }
  }

  /** Works on the oldest operation, and returns whether anything moved. */
  boolean advance() {
    Operation head = queue.getFirst();
    int status = headStarted ? progress.call(team, head, false) : start(head);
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
              "this rank's "
                  + operation.collective()
                  + " (root "
                  + operation.peer()
                  + ", "
                  + operation.input().bytes()
                  + " bytes in, "
                  + operation.output().bytes()
                  + " out) does not match another rank's call, or that or an earlier one failed; make the same collectives in the same order, with matching counts and roots"));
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
