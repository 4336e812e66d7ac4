package tutti.internal.diag.hang;

import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import tutti.internal.Failure;
import tutti.internal.diag.hang.Post.Kind;
import tutti.internal.diag.hang.Post.Letter;
import tutti.internal.op.Retained;
import tutti.internal.pml.Transport;
import tutti.internal.runtime.Instance;

/**
 * The thread of {@code diag_timeout}. A few times a second it takes the lock, to see whether a wait
 * has lasted too long here or on a rank that asks for this one's state. So a rank answers even
 * while its program is outside MPI. No listener runs on it until the job is certain to end.
 */
final class Deadline extends Waits implements Runnable, Inquest.Rank {
  private static final long LONGEST_TICK_NANOS = 250_000_000;
  private static final long SHORTEST_TICK_NANOS = 2_000_000;
  private static final long LOCK_PATIENCE_NANOS = 1_000_000_000;

  private final Instance instance;
  private final long limitNanos;
  private final Transport transport;
  private final Post post;
  private final Stillness stillness;
  private final Inquest inquest;
  private final Thread thread = new Thread(this, "tutti-timeout");
  private volatile boolean dismissed;
  private long pumped;
  private long entries;
  private long enteredAt;
  private long finishes;
  private long finishedAt;

  // The latest test or probe that found nothing, and whether one was made since the last look.
  private final Wait poll = new Wait();
  private @Nullable Thread poller;
  private boolean polled;
  private long polledAt;

  private Deadline(Instance instance, long limitNanos) {
    super(instance.operations());
    this.instance = instance;
    this.limitNanos = limitNanos;
    transport = instance.world().channel().router();
    post = new Post(transport, instance.job().rank());
    inquest = new Inquest(instance.job().rank(), instance.job().size(), this);
    enteredAt = System.nanoTime();
    finishedAt = enteredAt;
    stillness = new Stillness(enteredAt, enteredAt, countFinishes(), progress.moves(), 0);
  }

  static void start(Instance instance, long limitNanos) {
    Deadline deadline = new Deadline(instance, limitNanos);
    instance.progress().keepVigil(deadline, 0);
    deadline.thread.setDaemon(true);
    deadline.thread.start();
  }

  @Override
  public void testing(@Nullable Retained owner, int peer, int tag) {
    poller = Thread.currentThread();
    poll.owner = owner;
    poll.peer = peer;
    poll.tag = tag;
    polled = true;
  }

  /** No loop of tests times out: one that looks for a signal to stop is the same from here. */
  @Override
  @Nullable Wait pollOf(Thread candidate) {
    long now = System.nanoTime();
    boolean inVain = now - polledAt < lately() && now - finishedAt >= lately();
    return inVain && candidate.equals(poller) ? poll : null;
  }

  private long lately() {
    return Math.min(limitNanos / 2, LOCK_PATIENCE_NANOS);
  }

  @Override
  public void dismissed() {
    dismissed = true;
    LockSupport.unpark(thread);
  }

  @Override
  public void run() {
    long tick = Math.max(SHORTEST_TICK_NANOS, Math.min(limitNanos / 10, LONGEST_TICK_NANOS));
    boolean urgent = false;
    while (!dismissed) {
      LockSupport.parkNanos(this, urgent ? SHORTEST_TICK_NANOS : tick);
      try {
        if (!progress.enterWithin(LOCK_PATIENCE_NANOS)) {
          // The program is at work in a user operation.
          stillness.restart(System.nanoTime());
          continue;
        }
      } catch (InterruptedException ignored) {
        // Only Finalize ends the watch.
        continue;
      }
      try {
        urgent = !dismissed && look(System.nanoTime());
      } catch (OutOfMemoryError passing) {
        // The program's own shortage may be over by the next look.
        urgent = false;
      } finally {
        progress.leave();
      }
    }
  }

  /** Returns whether the next look should come soon. */
  private boolean look(long now) {
    boolean unattended = entries == progress.entries();
    entries = progress.entries();
    enteredAt = unattended ? enteredAt : now;
    finishedAt = finishes == countFinishes() ? finishedAt : now;
    finishes = countFinishes();
    polledAt = polled ? now : polledAt;
    polled = false;
    boolean moved = post.isReceiving() ? transport.poll() : transport.pump();
    pumped += moved ? 1 : 0;
    stillness.sample(now, finishes, progress.moves() + pumped, this::carriesBulk);
    for (Letter letter = post.next(); letter != null; letter = post.next()) {
      switch (letter.kind) {
        case ALARM -> inquest.alarmedBy(letter.sender);
        case QUESTION -> inquest.askedBy(letter.sender, now);
        default -> Codec.decode(letter.body).forEach(state -> inquest.heard(state, now));
      }
    }
    if (!inquest.isOpen() && isOverdue(now)) {
      inquest.overdue(now);
    }
    inquest.advance(now);
    // A peer's first message takes several exchanges, which nothing else may be there to drive.
    return inquest.isOpen() || (moved && unattended);
  }

  /** A call on a fast path counts as it begins, since nothing else may show that it has ended. */
  private long countFinishes() {
    return operations.finishes() + progress.fastEntries();
  }

  private boolean isOverdue(long now) {
    return stillness.hasLasted(limitNanos, now)
        && byThread.entrySet().stream()
            .anyMatch(
                entry ->
                    now - entry.getValue().since >= limitNanos
                        && isFresh(entry.getValue())
                        && new Stack(entry.getKey().getStackTrace()).waits());
  }

  @Override
  public RankState state() {
    return new Survey(instance, this).take(System.nanoTime() - enteredAt < lately());
  }

  @Override
  public void send(int to, Kind kind, List<RankState> states) {
    try {
      post.send(to, kind, Codec.encode(states));
    } catch (Failure unreachable) {
      // The report will name whichever of the two it lacks.
    }
  }

  @Override
  public void end(int overdue, List<RankState> states) {
    try {
      instance.abort(1, Report.ending(instance.job().size(), states, overdue, limitNanos), null);
    } catch (RuntimeException | Error e) {
      instance.abort(1, "ending the job at diag_timeout, and cannot write its report", e);
    }
  }
}
