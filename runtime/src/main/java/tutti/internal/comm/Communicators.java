package tutti.internal.comm;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tutti.internal.coll.Executors;
import tutti.internal.coll.FallbackComponent;
import tutti.internal.coll.Neighbourhood;
import tutti.internal.coll.SelectionTable;
import tutti.internal.coll.TeamLayout;
import tutti.internal.operand.Operand;
import tutti.internal.operation.Driver;
import tutti.internal.operation.Operation;
import tutti.internal.operation.OperationPool;
import tutti.internal.pml.CommEndpoint;
import tutti.internal.pml.ReservedTags;
import tutti.internal.pml.Router;
import tutti.internal.registry.ComponentRegistry;
import tutti.internal.tuning.TuningFile;
import tutti.spi.CollComponent;
import tutti.spi.Collective;
import tutti.spi.Parameters;

/**
 * This process's communicators by context id, and the ways of making one. A method that takes an
 * operation binds it; the communicator is usable once that has run without a failure.
 */
public final class Communicators {
  static final int NO_CONTEXT = -1;

  private final OperationPool operations;
  private final Executors executors;
  private final List<CollComponent> components;
  private final Parameters parameters;
  private int[] hosts;
  private final @Nullable TuningFile tuning;
  private final boolean segmentsUserOps;
  private final Map<Integer, Communicator> live = new HashMap<>();
  private final Set<String> warnedComponents = new HashSet<>();
  private @Nullable CollectiveChecker checker;
  private final BitSet takenContexts = new BitSet();
  private int lastContext = ReservedTags.BOOTSTRAP_CONTEXT;
  private @Nullable Processes knownProcesses;

  /** Exists from the first communicator that is not predefined until Finalize. */
  private @Nullable FreedContexts freedContexts;

  public Communicators(
      Executors executors,
      List<CollComponent> components,
      Parameters parameters,
      int[] hosts,
      @Nullable TuningFile tuning) {
    this.executors = executors;
    this.components = components;
    this.parameters = parameters;
    this.hosts = hosts;
    this.tuning = tuning;
    operations = executors.operations();
    segmentsUserOps = parameters.get(ComponentRegistry.CUT_USER_OPS);
  }

  /** Sets the checker that calls which make communicators, and the like, consult first. */
  public void setChecker(CollectiveChecker given) {
    checker = given;
  }

  @Nullable CollectiveChecker checker() {
    return checker;
  }

  /** Returns the communicators on which the program could make a call. */
  public List<Communicator> ofTheProgram() {
    return live.values().stream()
        .filter(each -> each.isProgramOwned() && each.isFormed() && !each.isFreed())
        .toList();
  }

  /** Makes a communicator that has no parent. */
  public Communicator predefined(
      Operation creation, Router transport, int rank, int[] processes, @Nullable String name) {
    return form(
        creation,
        null,
        new CommEndpoint(transport, rank, processes, new int[processes.length]),
        0,
        name);
  }

  /** Makes a communicator of the same ranks that the program never sees, and waits for it. */
  public Communicator privateDuplicate(Communicator parent) {
    parent.enterCollective();
    parent.checkCollective(null);
    Operation creation = operations.take();
    try {
      Communicator made = copy(creation, parent, null);
      creation.run();
      return made;
    } finally {
      creation.dispose();
    }
  }

  /** Makes a communicator of the same ranks. */
  public Communicator duplicate(Operation creation, Communicator parent) {
    parent.enterCollective();
    return copy(creation, parent, "a duplicate");
  }

  private Communicator copy(Operation creation, Communicator parent, @Nullable String name) {
    Communicator made = form(creation, parent, parent.channel(), parent.nextSequence(), name);
    if (parent.isInter()) {
      parent.remoteGroup().exchangeContextsFirst(creation, made);
    }
    return made;
  }

  /**
   * Makes a communicator of some ranks, in a call that all the parent's ranks make.
   *
   * @param ranks ranks of the parent, or null on a rank that takes no part
   */
  public @Nullable Communicator subset(
      Operation creation, Communicator parent, int @Nullable [] ranks) {
    parent.checkCollective(null);
    int sequence = parent.nextSequence();
    return ranks == null
        ? null
        : form(creation, parent, parent.channel().among(ranks), sequence, "a subset");
  }

  /**
   * Makes a communicator of some ranks, in a call that only they make. Concurrent calls are told
   * apart by the low 30 bits of their tags.
   */
  public Communicator group(Operation creation, Communicator parent, int[] ranks, int tag) {
    return form(
        creation,
        parent,
        parent.channel().among(ranks),
        ReservedTags.CREATE_GROUP | tag,
        "a subset");
  }

  /** Exchanges colours and keys, and returns the ranks of this rank's colour in order of key. */
  public int[] sameColour(Communicator parent, int colour, int key) {
    return ranksOf(colour, allgather(parent, false, colour, key));
  }

  /** Gathers ints from each rank of the remote group, or else of the local one. */
  int[] allgather(Communicator parent, boolean remote, int... ours) {
    parent.enterCollective();
    parent.checkCollective(null);
    int size = remote ? parent.peers().size() : parent.team().size();
    int[] all = new int[ours.length * size];
    Operation exchange = operations.take();
    bindAllgather(exchange, ours, all);
    parent.prepare(exchange, Collective.ALLGATHER, 0, exchange.input().bytes(), null, remote);
    ServiceCollectives.run(exchange);
    return all;
  }

  static void bindAllgather(Operation exchange, int[] ours, int[] all) {
    exchange.input().bindArray(ours, Operand.READ, 1);
    exchange.output().bindArray(all, Operand.WRITE, all.length / ours.length);
  }

  /** Picks the ranks of a colour, in order of key, from each rank's colour and key. */
  static int[] ranksOf(int colour, int[] all) {
    int size = all.length / 2;
    long[] keyed = new long[size];
    int count = 0;
    for (int rank = 0; rank < size; rank++) {
      if (all[2 * rank] == colour) {
        keyed[count++] = (long) all[2 * rank + 1] << 32 | rank;
      }
    }
    Arrays.sort(keyed, 0, count);
    int[] ranks = new int[count];
    for (int i = 0; i < count; i++) {
      ranks[i] = (int) keyed[i];
    }
    return ranks;
  }

  Communicator form(
      Operation creation,
      @Nullable Communicator parent,
      CommEndpoint members,
      int tag,
      @Nullable String name) {
    if (parent != null) {
      if (freedContexts == null) {
        freedContexts = new FreedContexts(this, members, takenContexts);
        operations.progress().waiting.inLongWaits(freedContexts);
      }
      freedContexts.beforeNewCommunicator();
    }
    TeamLayout team = new TeamLayout(members.rank(), members.processes(), hosts);
    Communicator made = new Communicator(this, team, freeContext());
    if (made.context() != NO_CONTEXT) {
      live.put(made.context(), made);
    }
    String title = null;
    if (name != null && team.rank() == 0 && parameters.get(SelectionTable.VERBOSE)) {
      title =
          "collectives of %s (ranks: %s, hosts: %s)".formatted(name, team.size(), team.nodeCount());
    }
    new CommCreation(made, components, parameters, executors, title)
        .bind(creation, parent != null ? parent : made, members, tag);
    return made;
  }

  /** Ids are taken in rotation, so that each stays unused for as long as it can. */
  private int freeContext() {
    int context = takenContexts.nextClearBit(lastContext + 1);
    if (context == CommEndpoint.FIELD_SIZE) {
      context = takenContexts.nextClearBit(ReservedTags.BOOTSTRAP_CONTEXT + 1);
    }
    if (context == CommEndpoint.FIELD_SIZE) {
      return NO_CONTEXT;
    }
    takenContexts.set(context);
    lastContext = context;
    return context;
  }

  /** Drops messages that have come for freed communicators. */
  void dropUnreceived() {
    if (freedContexts != null) {
      freedContexts.dropIfDue();
    }
  }

  /** Stops asking and answering about context ids, once no rank will make a communicator. */
  public void stop() {
    freedContexts = null;
    operations.progress().waiting.inLongWaits(null);
  }

  /** Returns the table of other jobs' processes, if this process has needed one. */
  @Nullable Processes processes() {
    return knownProcesses;
  }

  public void setProcesses(Processes known) {
    knownProcesses = known;
  }

  /** Returns a number that the processes of one job on one host share. */
  int hostOf(int process) {
    return hosts[process];
  }

  /** Notes the host of a process of another job. */
  void place(int process, int host) {
    if (process >= hosts.length) {
      hosts = Arrays.copyOf(hosts, 2 * process);
    }
    hosts[process] = host;
  }

  Driver exchangeAmong(Neighbourhood neighbourhood) {
    FallbackComponent last = (FallbackComponent) components.get(components.size() - 1);
    return executors.driverFor(last.exchangeAmong(neighbourhood));
  }

  /** Returns every communicator by its context id, formed or not. The map must not be changed. */
  public Map<Integer, Communicator> live() {
    return live;
  }

  /** Returns the processes that are in any communicator but this one. */
  public BitSet processesBeside(@Nullable Communicator excepted) {
    BitSet processes = new BitSet();
    for (Communicator other : live.values()) {
      if (other != excepted) {
        Arrays.stream(other.team().processes()).forEach(processes::set);
        if (other.isInter()) {
          Arrays.stream(other.remoteGroup().processes()).forEach(processes::set);
        }
      }
    }
    return processes;
  }

  /** Suppresses the warning that a component has failed, whose cause is already reported. */
  public void muteFaults(CollComponent component) {
    warnedComponents.add(component.name());
  }

  boolean isFirstFault(CollComponent component) {
    return warnedComponents.add(component.name());
  }

  public @Nullable TuningFile tuning() {
    return tuning;
  }

  public Executors executors() {
    return executors;
  }

  boolean segmentsUserOps() {
    return segmentsUserOps;
  }

  void forget(Communicator communicator) {
    if (live.remove(communicator.context(), communicator) && freedContexts != null) {
      freedContexts.add(communicator);
    }
  }

  /** Destroys every communicator, and returns how many had been freed but were still retained. */
  public int destroyAll() {
    int retained = 0;
    for (Communicator communicator : new ArrayList<>(live.values())) {
      retained += communicator.isFreed() ? 1 : 0;
      communicator.destroy();
    }
    return retained;
  }
}
