package tutti.internal.gpu.nccl;

import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.gpu.team.GpuTeam;
import tutti.internal.operation.Operation;
import tutti.internal.reduce.Kernel;

/**
 * Path {@code nccl} for a communicator or a persistent collective: decides when each call is
 * launched. NCCL needs one order of launches on all ranks, and MPI lets them start calls in
 * different orders. So a call is launched once it holds the {@link LaunchOrder}'s lock on all.
 *
 * <ol>
 *   <li>A call takes the lock <em>early</em>, and its <em>claim</em> says so in the exchange of
 *       memory types. If every rank's does, that is its only exchange.
 *   <li>Otherwise all ranks are now in the call, and they retry with claims alone.
 *   <li>A persistent collective whose turn it is, by the order of its last run, is launched
 *       <em>ahead</em>, with no exchange. It keeps the lock until its kernel ends, which shows that
 *       all ranks have launched it. A rank that cannot do so sends an {@link ExchangeRequest}. Then
 *       the exchange takes place, and if any rank has launched the call, the others launch it next.
 * </ol>
 *
 * <p>A call that has the lock early, or was launched ahead, waits for ranks that may not have
 * started it. If one of those must first complete another call, that call cannot get the lock here.
 * It gives up after a while, and is staged through the host.
 */
public final class NcclPath {
  public static final String NAME = "nccl";

  /** The module whose call in progress this path may take. */
  public interface Dispatcher {
    /** Exchanges memory types and a claim, and then calls {@link #resume}. */
    void exchange(long claim);

    /** Notes the path that the call takes. */
    void takes(String path);

    /** Goes on to the next call. This path finishes the operation. */
    void launched();

    /** Gives the call to another path. */
    void declined();

    /** Returns whether any other call of this process is between its exchange and its end. */
    boolean isAnotherCallDispatched();

    /** Stages the call. Another path might load kernels, which waits for those that are running. */
    void passToHost();
  }

  // The bits of a claim.
  private static final long ABLE = 1;
  private static final long HOLDS = 2;
  private static final long MAY_SKIP = 4;
  private static final long STALLED = 8;
  private static final long AWAITS_PROGRAM = 16;

  /** Above its bits, the claim of a rank that has launched holds the {@link Launch#position}. */
  private static final int POSITION_SHIFT = 8;

  /** How long a call waits for a lock that stays with one holder, before its first exchange. */
  private static final long PATIENCE_NANOS = 100_000_000;

  /** How long a call retries while the lock stays with one holder, before it gives up. */
  private static final long STALL_NANOS = 1_000_000_000;

  private static final long FIRST_RETRY_NANOS = 1_000_000;

  private final NcclComm comm;
  private final LaunchOrder order;
  private final GpuTeam team;
  private final Dispatcher dispatcher;

  /** The number of the persistent collective, or 0. */
  private final int member;

  /** Whether the ranks have agreed that the next run needs no exchange unless one asks for it. */
  private boolean skips;

  // The call in progress.
  private boolean able;
  private boolean holds;
  private long key;
  private long since;
  private long retryNanos;
  private @Nullable Launch ahead;

  public NcclPath(NcclComm comm, GpuTeam team, int member, Dispatcher dispatcher) {
    this.comm = comm;
    this.team = team;
    this.member = member;
    this.dispatcher = dispatcher;
    order = comm.nccl.order;
  }

  /** Returns whether NCCL has the call, judging only by what is equal on every rank. */
  public static boolean serves(Operation operation) {
    return switch (operation.collective().kind()) {
      case BARRIER, SCAN, EXSCAN -> false;
      default ->
          !(operation.collective().reducer() instanceof Kernel kernel)
              || NcclOps.of(kernel) != null;
    };
  }

  /**
   * Begins a call that it {@link #serves}.
   *
   * @param wanted whether the call is large enough, and this rank's operands are on its device
   */
  public void start(boolean wanted) {
    if (wanted) {
      team.operation().openOnDevice();
    }
    able = wanted && NcclCalls.isAligned(team.operation());
    key = (comm.key() + member) & Long.MAX_VALUE;
    since = System.nanoTime();
    ahead = null;
    if (isAble() && order.mayLockEarly()) {
      order.line.addLast(this);
      team.whenOrNow(this::mayLeaveLine, this::leaveLine);
    } else {
      exchange();
    }
  }

  private boolean isAble() {
    return able && !comm.hasFailed();
  }

  private boolean isAskedToExchange() {
    return skips && ExchangeRequest.hasArrived(team.operation());
  }

  private boolean mayLeaveLine() {
    if ((equals(order.line.peekFirst()) && order.lock.isAvailable(comm, key, false))
        || isAskedToExchange()) {
      return true;
    }
    if ((skips && order.isHeldAhead()) || order.awaitsProgram()) {
      // Either the holder will soon run, or a rank that needs this call first will ask for it.
      since = System.nanoTime();
    }
    boolean impatient = order.nanosWithoutRelease(since) > PATIENCE_NANOS;
    if (impatient && !order.isHeldAhead()) {
      order.stopLockingEarly();
    }
    return impatient;
  }

  private void leaveLine() {
    holds =
        equals(order.line.peekFirst())
            && order.mayLockEarly()
            && order.lock.tryAcquire(comm, key, false);
    order.line.remove(this);
    if (holds
        && skips
        && maySkip()
        && comm.isNext(member)
        && !isAskedToExchange()
        && !dispatcher.isAnotherCallDispatched()) {
      launchAhead();
    } else {
      exchange();
    }
  }

  /** The kernel's end must show that all ranks launched it, and the call must last until then. */
  private boolean maySkip() {
    return member > 0
        && isAble()
        && order.mayLaunchAhead()
        && !Launch.isStreamOrdered(team.operation())
        && switch (team.operation().collective().kind()) {
          case ALLREDUCE, ALLGATHER, REDUCE_SCATTER_BLOCK, ALLTOALL -> true;
          default -> false;
        };
  }

  private void launchAhead() {
    Launch launch = launch();
    ahead = launch;
    holds = false;
    order.holdUntilOver(launch);
    // After a failure, a rank that has not launched will still ask for the exchange.
    team.when(
        () -> launch.isOverEverywhere() || isAskedToExchange(),
        () -> {
          if (launch.isOverEverywhere()) {
            hand(launch);
          } else {
            exchange();
          }
        });
  }

  private void exchange() {
    if (skips) {
      ExchangeRequest.send(team.operation());
    }
    dispatcher.exchange(claim());
  }

  private long claim() {
    return (isAble() ? ABLE : 0)
        | (holds ? HOLDS : 0)
        | (ahead != null ? HOLDS | ahead.position << POSITION_SHIFT : 0)
        | (order.awaitsProgram() ? AWAITS_PROGRAM : 0)
        | (maySkip() ? MAY_SKIP : 0);
  }

  /**
   * Goes on after the exchange of memory types.
   *
   * @param suitable whether all ranks' operands are on their devices, with matching counts
   */
  public void resume(long[] claims, boolean suitable) {
    if (skips) {
      ExchangeRequest.discard(team.operation());
    }
    since = System.nanoTime();
    retryNanos = FIRST_RETRY_NANOS;
    decide(claims, suitable);
  }

  private void decide(long[] claims, boolean suitable) {
    long all = suitable ? -1 : 0;
    long any = 0;
    for (long claim : claims) {
      all &= claim;
      any |= claim;
    }
    long launchedAt = any >>> POSITION_SHIFT;
    boolean agreed = (all & ABLE) != 0 && (all & HOLDS) != 0;
    Launch launch = agreed && ahead == null ? launch() : ahead;
    setSkips(agreed && (all & MAY_SKIP) != 0);
    order.lock.removeWaiter(key);
    if (holds) {
      order.release(agreed);
      holds = false;
    }
    if ((any & AWAITS_PROGRAM) != 0) {
      since = System.nanoTime();
    }
    if (agreed) {
      hand(Objects.requireNonNull(launch));
    } else if ((all & ABLE) == 0 && launchedAt > 0) {
      failAfterLaunch();
    } else if ((all & ABLE) == 0) {
      dispatcher.declined();
    } else if (launchedAt == 0 && (any & AWAITS_PROGRAM) == 0 && (any & STALLED) != 0) {
      order.stopLockingEarly();
      dispatcher.passToHost();
    } else {
      retry(launchedAt);
    }
  }

  /**
   * Tries for the lock again. A call that some rank has launched comes before all other waiters. It
   * also shares the lock with an early holder of its NCCL communicator, which cannot be launched
   * meanwhile, since that rank keeps its own lock.
   *
   * @param position the {@link Launch#position} at which a rank has launched it, or 0
   */
  private void retry(long position) {
    boolean launched = position > 0;
    key |= launched ? Long.MIN_VALUE : 0;
    order.lock.addWaiter(key);
    BooleanSupplier isDue = () -> ahead == null && (!launched || comm.launches() + 1 == position);
    long deadline = System.nanoTime() + retryNanos;
    retryNanos = Math.min(2 * retryNanos, PATIENCE_NANOS);
    team.when(
        () ->
            ahead != null
                || comm.hasFailed()
                || (isDue.getAsBoolean() && order.lock.isAvailable(comm, key, launched))
                || System.nanoTime() - deadline > 0,
        () -> {
          holds = isDue.getAsBoolean() && order.lock.tryAcquire(comm, key, launched);
          long stalled = order.nanosWithoutRelease(since) > STALL_NANOS ? STALLED : 0;
          team.allgather(new long[] {claim() | stalled}, claims -> decide(claims, true));
        });
  }

  /** Only an abort ends the kernels that wait for a rank which cannot launch. */
  private void failAfterLaunch() {
    Failure failure =
        new Failure(
            ErrorClass.OTHER, "a rank of the communicator failed in this call; its error says why");
    comm.fail(failure);
    Operation operation = team.operation();
    if (ahead != null) {
      hand(ahead);
      return;
    }
    operation.fail(failure);
    dispatcher.launched();
    operation.finish();
  }

  private Launch launch() {
    dispatcher.takes(NAME);
    return comm.launch(team.operation(), member);
  }

  private void hand(Launch launch) {
    launch.finishOperation();
    dispatcher.launched();
  }

  private void setSkips(boolean agreed) {
    order.countSkipping((agreed ? 1 : 0) - (skips ? 1 : 0));
    skips = agreed;
  }

  public void close() {
    setSkips(false);
  }
}
