package tutti.internal.comm;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tutti.internal.coll.InterposingModule;
import tutti.internal.coll.Neighbourhood;
import tutti.internal.coll.SelectionTable;
import tutti.internal.coll.SelectionTable.ModuleRules;
import tutti.internal.coll.TeamLayout;
import tutti.internal.operation.Driver;
import tutti.internal.operation.Observers;
import tutti.internal.operation.Operation;
import tutti.internal.pml.CommEndpoint;
import tutti.internal.pml.LocalTransport;
import tutti.internal.pml.ReservedTags;
import tutti.internal.progress.Progress;
import tutti.internal.progress.RefCounted;
import tutti.internal.reduce.Kernel;
import tutti.internal.reduce.Reducer;
import tutti.internal.tuning.Candidates;
import tutti.spi.CollModule;
import tutti.spi.Collective;
import tutti.spi.OpClass;

/**
 * A communicator's context id, modules and selection table. It lasts until its handle is freed and
 * its last operation has finished.
 */
public final class Communicator extends RefCounted {
  /** The {@link #team}'s, as fields for the fast paths. */
  public final int rank;

  public final int size;

  private final Communicators home;
  final Progress progress;
  private final TeamLayout team;
  private final int context;
  private final List<CollModule> modules = new ArrayList<>();
  private List<ModuleRules> moduleRules = List.of();
  private @Nullable CommEndpoint channel;
  @Nullable SelectionTable table;
  @Nullable RemoteGroup remoteGroup;
  private @Nullable FastMessages fastMessages;
  private @Nullable Driver neighbourDriver;
  private volatile String name = "";
  private @Nullable Neighbourhood neighbours;
  private @Nullable Object attachment;
  private long formedAt;
  int sequence;
  boolean freed;
  private boolean expectsRemoteGroup;
  private volatile boolean programOwned;

  Communicator(Communicators home, TeamLayout team, int context) {
    this.home = home;
    progress = home.executors().operations().progress();
    this.team = team;
    rank = team.rank();
    size = team.size();
    this.context = context;
  }

  public TeamLayout team() {
    return team;
  }

  /** Returns the name that the program gave it on this rank, which may be any text, or none. */
  public String name() {
    return name;
  }

  /** Sets the {@link #name}. */
  public void rename(String given) {
    name = given;
  }

  /** Notes that the program has a handle to it. */
  public void markAsProgramOwned() {
    programOwned = true;
  }

  boolean isProgramOwned() {
    return programOwned;
  }

  /** Returns whether the ranks have agreed on it, so that it can be used. */
  public boolean isFormed() {
    return table != null;
  }

  public CommEndpoint channel() {
    return Objects.requireNonNull(channel);
  }

  /** Returns the fast path of its messages, if it is formed and has one. */
  public @Nullable FastMessages fastMessages() {
    return fastMessages;
  }

  /** Returns whether it joins two groups. Its team and its channel are then the local group's. */
  public boolean isInter() {
    return remoteGroup != null;
  }

  /** Returns an intercommunicator's remote group. */
  public RemoteGroup remoteGroup() {
    return Objects.requireNonNull(remoteGroup);
  }

  /** Returns the endpoint for the ranks that a program names as destinations and sources. */
  public CommEndpoint peers() {
    return remoteGroup == null ? channel() : remoteGroup.channel();
  }

  /**
   * Selects the algorithm for a bound collective and gives it the next sequence number.
   *
   * @param bytes see {@link tutti.spi.Call#bytes}
   */
  public void prepare(
      Operation operation, Collective collective, int root, long bytes, @Nullable Reducer reducer) {
    prepare(operation, collective, root, bytes, reducer, remoteGroup != null);
  }

  /**
   * Prepares a collective between the groups, or else within the local one. On an intercommunicator
   * the latter must wait until the former have finished, since they nest on the same modules.
   */
  void prepare(
      Operation operation,
      Collective collective,
      int root,
      long bytes,
      @Nullable Reducer reducer,
      boolean betweenGroups) {
    long unit = reducer == null ? 1 : Math.max(1, reducer.itemBytes());
    OpClass ops = OpClass.PREDEFINED;
    if (reducer != null && !(reducer instanceof Kernel)) {
      boolean segmented =
          home.segmentsUserOps()
              || collective == Collective.REDUCE_SCATTER
              || collective == Collective.REDUCE_SCATTER_BLOCK;
      unit = segmented ? unit : Math.max(1, bytes);
      ops = segmented && reducer.commutative() ? OpClass.COMMUTATIVE : OpClass.ANY;
    }
    if (!betweenGroups) {
      operation.route(this, channel(), table().serving(reducer).select(collective, bytes, ops));
    } else {
      remoteGroup().route(operation);
    }
    operation.collective().describe(collective, bytes, reducer, unit);
    if (reducer instanceof Kernel kernel && kernel.averages()) {
      operation.collective().divideBy(contributions(collective, betweenGroups));
    }
    operation.address(root, nextSequence());
  }

  /** Returns how many ranks' operands make up this rank's result of a reduction. */
  private int contributions(Collective collective, boolean betweenGroups) {
    if (betweenGroups) {
      return peers().size();
    }
    return collective == Collective.SCAN ? rank + 1 : collective == Collective.EXSCAN ? rank : size;
  }

  /**
   * Does as {@link #prepare} for a neighbourhood collective.
   *
   * @param neighbourhood the same at every call
   * @param shape {@code ALLGATHERV} if one input block serves all destinations, else {@code
   *     ALLTOALLV}
   */
  public void prepareAmong(Neighbourhood neighbourhood, Operation operation, Collective shape) {
    if (neighbourDriver == null) {
      neighbours = neighbourhood;
      neighbourDriver = home.exchangeAmong(neighbourhood);
    }
    operation.route(this, channel(), neighbourDriver);
    operation.collective().describe(shape, 0, null, 1);
    operation.address(0, nextSequence());
  }

  /** Returns "module/algorithm" for a collective that was prepared here, and otherwise null. */
  public @Nullable String methodOf(Operation operation) {
    Driver driver = operation.driver();
    if (driver == neighbourDriver) {
      return "base/neighbours";
    }
    return driver == remoteGroup
        ? "base/between_groups"
        : table().serving(operation.collective().reducer()).methodOf(driver);
  }

  /** Returns whether an {@link InterposingModule} may take a collective from its algorithm. */
  public boolean isInterposed() {
    return interposer() != null;
  }

  private @Nullable InterposingModule interposer() {
    for (int i = 0; i < modules.size(); i++) {
      if (modules.get(i) instanceof InterposingModule found) {
        return found;
      }
    }
    return null;
  }

  /** Returns the neighbours in a neighbourhood collective, and null for any other operation. */
  public @Nullable Neighbourhood neighboursOf(Operation operation) {
    return operation.driver() == neighbourDriver ? neighbours : null;
  }

  /** Returns the {@link System#nanoTime} at which its creation completed on this rank. */
  public long formedAt() {
    return formedAt;
  }

  /** Returns the profiler's record, which goes when the communicator does. */
  public @Nullable Object attachment() {
    return attachment;
  }

  public void setAttachment(Object record) {
    this.attachment = record;
  }

  /** Tells the observers, if there are any, that the program's call will wait for all members. */
  public void enterCollective() {
    Observers observers = home.executors().operations().observers();
    if (observers != null) {
      observers.collectiveEntered(this);
    }
  }

  /** Calls {@link CollectiveChecker#check}, if the job has a checker. */
  public void checkCollective(@Nullable Operation prepared) {
    CollectiveChecker checker = home.checker();
    if (checker != null) {
      checker.check(this, prepared);
    }
  }

  /** Returns every algorithm that its modules can run. */
  public Candidates candidates() {
    return new Candidates(modules, moduleRules);
  }

  /** Returns a table for {@link #use}, of rules that come from its {@link #candidates}. */
  public SelectionTable tableOf(List<ModuleRules> chosen) {
    return new SelectionTable(chosen, home.executors());
  }

  /** Selects from another table. Every rank must change alike, between the same two calls. */
  public void use(SelectionTable other) {
    table = other;
  }

  /**
   * Moves a prepared collective to a duplicate of its own, which all ranks make in this call. Alone
   * there, it may start at any time, and each of its runs takes the next sequence number.
   *
   * @return the duplicate, with one reference that the caller must release
   */
  public Communicator isolate(Operation operation) {
    checkCollective(operation);
    Neighbourhood neighbourhood = neighboursOf(operation);
    Communicator own = home.privateDuplicate(this);
    own.name = name;
    InterposingModule parents = interposer();
    InterposingModule owns = own.interposer();
    if (parents != null && owns != null) {
      owns.servePersistent(parents);
    }
    if (neighbourhood != null) {
      own.prepareAmong(neighbourhood, operation, operation.collective().kind());
    } else {
      own.prepare(
          operation,
          operation.collective().kind(),
          operation.peer(),
          operation.collective().selectionBytes(),
          operation.collective().reducer());
    }
    operation.collective().renumberEachRun();
    return own;
  }

  /** Releases the handle's reference. */
  public void free() {
    freed = true;
    if (fastMessages != null) {
      fastMessages.freed = true;
    }
    release();
    if (isFormed()) {
      home.dropUnreceived();
    }
  }

  /** Notes that it will become an intercommunicator, by {@link #join}. */
  public void expectRemoteGroup() {
    expectsRemoteGroup = true;
  }

  /** Returns whether this rank has yet to learn some of its peers' context ids. */
  boolean isForming() {
    return !freed && (!isFormed() || (expectsRemoteGroup && remoteGroup == null));
  }

  SelectionTable table() {
    return Objects.requireNonNull(table);
  }

  public void join(RemoteGroup remote) {
    remoteGroup = remote;
    fastMessages = null;
  }

  /** Returns the sequence number of the last collective that this rank began. */
  public int sequence() {
    return sequence;
  }

  /** Takes the sequence number of its next collective call. */
  public int nextSequence() {
    sequence = (sequence + 1) & (ReservedTags.SEQUENCE_LIMIT - 1);
    return sequence;
  }

  public Communicators home() {
    return home;
  }

  int context() {
    return context;
  }

  boolean isFreed() {
    return freed;
  }

  void form(
      CommEndpoint channel,
      SelectionTable table,
      List<CollModule> modules,
      List<ModuleRules> moduleRules) {
    formedAt = System.nanoTime();
    this.channel = channel;
    this.table = table;
    this.moduleRules = moduleRules;
    this.modules.addAll(modules);
    if (remoteGroup == null && channel.transport() instanceof LocalTransport local) {
      fastMessages = new FastMessages(this, home.executors().operations(), local);
    }
  }

  @Override
  protected void destroy() {
    for (CollModule module : modules) {
      CommCreation.close(module);
    }
    modules.clear();
    home.forget(this);
  }
}
