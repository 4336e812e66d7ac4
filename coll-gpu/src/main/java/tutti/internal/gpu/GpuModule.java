package tutti.internal.gpu;

import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tutti.internal.coll.CollectiveTraits;
import tutti.internal.coll.InterposingModule;
import tutti.internal.coll.SelectionTable;
import tutti.internal.coll.SelectionTable.ModuleRules;
import tutti.internal.coll.TeamLayout;
import tutti.internal.gpu.nccl.NcclPath;
import tutti.internal.gpu.team.GpuProtocol;
import tutti.internal.gpu.team.GpuTeam;
import tutti.internal.operation.Operation;
import tutti.internal.reduce.Kernel;
import tutti.internal.units.Sizes;
import tutti.spi.Collective;
import tutti.spi.Rule;

/**
 * Runs each of a communicator's collectives on one of its {@link TeamPaths}, or passes it to a host
 * module. Only a rank itself knows whether its buffers are on a device, so a large call begins with
 * an allgather of {@link MemoryTypeInfo}. Calls are dispatched one at a time, in order.
 *
 * <p>A rank whose call is small by mistake would not join that exchange, so sizes are checked
 * first. But once a collective has run on devices, its next few calls begin with the exchange at
 * any size, and so need no such check.
 */
final class GpuModule implements InterposingModule, NcclPath.Dispatcher {
  /** How many calls of a collective exchange at any size, after one that ran on devices. */
  private static final int EXPECTED_CALLS = 8;

  private record Call(Operation operation, Selection selection) {}

  private final GpuContext context;
  private final GpuTeam team;
  private final TeamPaths paths;

  /** The call in progress, followed by those that wait for it. */
  private final ArrayDeque<Call> queue = new ArrayDeque<>(1);

  /** How many of each collective's next calls exchange at any size. It is equal on all ranks. */
  private final Map<Collective, Integer> expected = new EnumMap<>(Collective.class);

  private final Set<String> announced = new HashSet<>();

  /** What the exchange of the call in progress has found. */
  private MemoryTypeInfo.Result found = MemoryTypeInfo.Result.ON_THE_HOST;

  /** Whether a rank had launched another call ahead. */
  private boolean behindLaunch;

  private boolean dispatched;

  GpuModule(GpuContext context, TeamLayout layout) {
    this.context = context;
    team = new GpuTeam(layout, context::device, context.pending);
    paths = new TeamPaths(context, team, this);
  }

  @Override
  public List<Rule> rules() {
    return List.of();
  }

  @Override
  public void connect(SelectionTable others, ModuleRules fallback) {
    team.connect(others);
    paths.connect(fallback);
  }

  @Override
  public void servePersistent(InterposingModule parent) {
    paths.shareWith(((GpuModule) parent).paths);
  }

  @Override
  public boolean agreesBySize(Collective collective, long bytes) {
    return !exchangesAtEverySize(collective) && bytes >= Math.max(1, context.minBytes);
  }

  /** Counts that may differ between ranks must not decide which ranks join the exchange. */
  private boolean exchangesAtEverySize(Collective collective) {
    return !CollectiveTraits.isSized(collective)
        || (context.minBytes <= CollectiveTraits.SHORT_BYTES
            && CollectiveTraits.mayBeShort(collective));
  }

  @Override
  public String describe() {
    return "gpu: calls on device memory from %s on try the paths %s"
        .formatted(Sizes.format(context.minBytes), String.join(", ", paths.names));
  }

  @Override
  public void start(Operation operation, Selection selection) {
    if (operation.input().isOnDevice() || operation.output().isOnDevice()) {
      context.startProgressThread();
    } else if (queue.isEmpty() && !isExpected(operation) && !mayTakePath(operation, selection)) {
      selection.passOn(operation);
      return;
    }
    queue.addLast(new Call(operation, selection));
    context.queuedCalls++;
    if (queue.size() == 1) {
      startNext();
    }
  }

  private static boolean hasPaths(Operation operation) {
    return operation.collective().kind() != Collective.BARRIER
        && (operation.collective().reducer() == null
            || operation.collective().reducer() instanceof Kernel);
  }

  private boolean isExpected(Operation operation) {
    return expected.containsKey(operation.collective().kind());
  }

  private boolean mayTakePath(Operation operation, Selection selection) {
    Collective kind = operation.collective().kind();
    return selection.mayBeTaken()
        && hasPaths(operation)
        && (exchangesAtEverySize(kind)
            || agreesBySize(kind, operation.collective().selectionBytes()));
  }

  private boolean mayTakePath() {
    return mayTakePath(team.operation(), queue.getFirst().selection());
  }

  /** Passes queued calls to the host modules, up to one that must wait, and starts that. */
  private void startNext() {
    for (Call call; (call = queue.peekFirst()) != null; removeFirst()) {
      Operation operation = call.operation();
      team.setOperation(operation);
      if (isExpected(operation)) {
        beginExchange();
      } else if (mayTakePath()) {
        if (!exchangesAtEverySize(operation.collective().kind())
            && call.selection().needsSizeCheck(operation)) {
          call.selection().checkSize(operation, this::afterSizeCheck);
        } else {
          beginExchange();
        }
      } else if (team.isProgramDone()) {
        call.selection().passOn(operation);
        continue;
      } else {
        passToHost();
      }
      return;
    }
    team.setOperation(null);
  }

  private void afterSizeCheck() {
    if (team.operation().collective().isAgreed()) {
      beginExchange();
    } else {
      finish();
    }
  }

  private void beginExchange() {
    Operation operation = team.operation();
    NcclPath nccl = paths.ncclFor(operation);
    if (nccl == null) {
      exchange(0);
    } else {
      nccl.start(mayTakePath() && MemoryTypeInfo.isUsable(operation));
    }
  }

  @Override
  public void exchange(long claim) {
    context.dispatchedCalls += dispatched ? 0 : 1;
    dispatched = true;
    team.allgather(
        MemoryTypeInfo.of(team.operation(), claim, context.hasLaunchedAhead()), this::dispatch);
  }

  @Override
  public boolean isAnotherCallDispatched() {
    return context.dispatchedCalls > 0;
  }

  private void dispatch(long[] infos) {
    Operation operation = team.operation();
    found = MemoryTypeInfo.compare(infos, operation);
    if (found != MemoryTypeInfo.Result.MISMATCH && !mayTakePath()) {
      found = MemoryTypeInfo.Result.ON_THE_HOST;
    }
    behindLaunch = MemoryTypeInfo.anyLaunchedAhead(infos);
    Collective kind = operation.collective().kind();
    if (isOnDevices()) {
      expected.put(kind, EXPECTED_CALLS);
    } else {
      expected.computeIfPresent(kind, (same, left) -> left > 1 ? left - 1 : null);
    }
    NcclPath nccl = paths.ncclFor(operation);
    if (nccl == null) {
      declined();
    } else {
      nccl.resume(
          MemoryTypeInfo.claims(infos),
          found == MemoryTypeInfo.Result.ALL_ON_DEVICES && MemoryTypeInfo.isBalanced(infos));
    }
  }

  private boolean isOnDevices() {
    return found == MemoryTypeInfo.Result.ALL_ON_DEVICES
        || found == MemoryTypeInfo.Result.SOME_ON_DEVICES;
  }

  @Override
  public void declined() {
    if (behindLaunch && isOnDevices()) {
      context.pauseLaunchingAhead();
      passToHost();
      return;
    }
    switch (found) {
      case MISMATCH -> finish();
      case ON_THE_HOST -> passToHost();
      case SOME_ON_DEVICES -> run(GpuContext.PIPELINE, paths.pipelineFor(team.operation()));
      case ALL_ON_DEVICES -> paths.choose(this::beginExchange, this::run);
    }
  }

  /** Runs the call on a path, or on the host if that is null. */
  private void run(String name, @Nullable GpuProtocol path) {
    if (path == null) {
      passToHost();
      return;
    }
    Operation operation = team.operation();
    takes(name);
    if (MemoryTypeInfo.isReady(operation)) {
      operation.openOnDevice();
      team.afterProgram(() -> path.run(this::finish));
      return;
    }
    team.whenOrNow(
        team::isProgramDone,
        () -> {
          operation.handTo(opened -> path.run(this::finish));
          if (!operation.isActive()) {
            // Opening its operands failed, since a path never completes before it has been polled.
            launched();
          }
        });
  }

  @Override
  public void takes(String path) {
    Operation operation = team.operation();
    operation.collective().setPath(path);
    if (context.verbose
        && team.layout().rank() == 0
        && announced.add(operation.collective().kind() + path)) {
      System.err.println("tutti: gpu: " + operation.collective().kind() + " takes path " + path);
    }
  }

  /** Staging would wait for the program's work with the runtime's lock held, so this does first. */
  @Override
  public void passToHost() {
    Call call = queue.getFirst();
    team.whenOrNow(
        team::isProgramDone, () -> dequeue(() -> call.selection().passOn(call.operation())));
  }

  @Override
  public void launched() {
    dequeue(() -> {});
  }

  private void finish() {
    dequeue(team.operation()::finish);
  }

  /**
   * Ends the first call and starts the next. The call stays queued while {@code end} runs, so that
   * a call which {@code end} starts lines up behind it.
   */
  private void dequeue(Runnable end) {
    end.run();
    removeFirst();
    startNext();
  }

  private void removeFirst() {
    queue.removeFirst();
    context.queuedCalls--;
    context.dispatchedCalls -= dispatched ? 1 : 0;
    dispatched = false;
  }

  @Override
  public void close() {
    paths.close();
    team.close();
  }
}
