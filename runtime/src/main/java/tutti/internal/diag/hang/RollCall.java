package tutti.internal.diag.hang;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tutti.internal.diag.hang.Post.Kind;
import tutti.internal.diag.hang.Post.Letter;
import tutti.internal.op.Operation;
import tutti.internal.op.Retained;
import tutti.internal.runtime.Instance;

/**
 * Reports a job in which every rank is stuck, and has no thread: it runs between a wait's naps.
 *
 * <p>Rank 0 sends a question down a tree, and the answers come back up. A rank passes either on
 * only once it has been stuck for a minute, so a working rank holds the whole call up, and no more
 * than one message a rank is ever under way. Ranks answer at different times, so one call proves
 * nothing. But if none has got on between two calls, all were stuck at once.
 */
final class RollCall extends Waits {
  private static final int FAN_OUT = 8;
  private static final long TURN_NANOS = 10_000_000;
  private static final long LONGEST_GRACE_NANOS = 1_000_000_000;

  private final Instance instance;
  private final int rank;
  private final int size;
  private final long patienceNanos;
  private final Post post;
  private final Stillness stillness;
  private final List<RankState> states = new ArrayList<>();
  private long nextTurn;
  private long transfers;

  private boolean asked;
  private boolean passedOn;
  private int unanswered;
  private boolean changed;
  private long answeredSpell = -1;

  // At rank 0: when to ask again, and the events that all ranks had seen by the last report.
  private long nextCall;
  private long reportedEvents = -1;

  private RollCall(Instance instance, long patienceNanos, long since) {
    super(instance.operations());
    this.instance = instance;
    this.patienceNanos = patienceNanos;
    rank = instance.job().rank();
    size = instance.job().size();
    post = new Post(instance.world().channel().router(), rank);
    nextTurn = System.nanoTime();
    nextCall = nextTurn;
    long grace = Math.min(patienceNanos / 4, LONGEST_GRACE_NANOS);
    stillness = new Stillness(since, nextTurn, events(), progress.moves(), grace);
  }

  /** Takes over the vigil, for a rank on which nothing has moved since then. */
  static void start(Instance instance, long patienceNanos, long since) {
    instance.progress().keepVigil(new RollCall(instance, patienceNanos, since), 0);
  }

  private long events() {
    return progress.entries() + operations.finishes();
  }

  @Override
  public void napping(
      long since, @Nullable Operation operation, @Nullable Retained owner, int peer, int tag) {
    try {
      super.napping(since, operation, owner, peer, tag);
      long now = System.nanoTime();
      if (now - nextTurn >= 0) {
        takeTurn(now);
      }
    } catch (RuntimeException | Error e) {
      // The report was not asked for, so its failure must not become the program's.
      progress.endVigil();
    }
  }

  private void takeTurn(long now) {
    stillness.sample(now, events(), progress.moves(), this::carriesBulk);
    for (Letter letter = post.next(); letter != null; letter = post.next()) {
      if (letter.kind == Kind.QUESTION) {
        asked = true;
      } else {
        unanswered--;
        changed |= letter.kind == Kind.CHANGED;
        states.addAll(Codec.decode(letter.body));
      }
    }
    // Looking for letters passes every unreceived message, which must not slow the program's wait.
    long rest = Math.min(20 * (System.nanoTime() - now), LONGEST_GRACE_NANOS / 2);
    nextTurn = now + Math.max(TURN_NANOS, rest);
    asked |= rank == 0 && now - nextCall >= 0;
    if (asked && unanswered == 0 && stillness.hasLasted(patienceNanos, now)) {
      if (!new Survey(instance, this).isStuck()) {
        stillness.restart(now);
      } else if (passedOn) {
        answer(now);
      } else {
        passOn();
      }
    }
    if (transfers != post.transfers()) {
      transfers = post.transfers();
      stillness.talked(System.nanoTime());
    }
  }

  private void passOn() {
    passedOn = true;
    int first = FAN_OUT * rank + 1;
    for (int child = first; child < Math.min(first + FAN_OUT, size); child++) {
      post.send(child, Kind.QUESTION);
      unanswered++;
    }
  }

  private void answer(long now) {
    changed |= answeredSpell != stillness.spell();
    answeredSpell = stillness.spell();
    if (!changed) {
      RankState own = new Survey(instance, this).take(false);
      changed = !own.isStuck();
      states.add(own);
    }
    int parent = (rank - 1) / FAN_OUT;
    if (rank > 0 && changed) {
      post.send(parent, Kind.CHANGED);
    } else if (rank > 0) {
      post.send(parent, Kind.STATES, Codec.encode(states));
    } else if (!changed) {
      nextCall = now + patienceNanos;
      report();
    }
    states.clear();
    asked = false;
    passedOn = false;
    changed = false;
  }

  private void report() {
    long events = states.stream().mapToLong(RankState::events).sum();
    if (events != reportedEvents) {
      reportedEvents = events;
      // Past System.err, whose lock a blocked thread of the program may hold.
      PrintStream errors = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
      errors.writeBytes(Report.warning(size, states, patienceNanos).getBytes(UTF_8));
    }
  }
}
