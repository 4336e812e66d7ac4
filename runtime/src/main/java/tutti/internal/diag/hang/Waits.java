package tutti.internal.diag.hang;

import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import tutti.internal.op.Operation;
import tutti.internal.op.Operations;
import tutti.internal.op.Progress;
import tutti.internal.op.Retained;
import tutti.internal.op.Vigil;

/** What each thread was waiting for when it last napped. All calls need the runtime's lock. */
abstract class Waits implements Vigil {
  /** No smaller operation takes long enough on any network to be mistaken for a hang. */
  private static final long BULK_BYTES = 32 << 10;

  /** One thread's latest wait. */
  static final class Wait {
    @Nullable Operation operation;
    @Nullable Retained owner;
    int peer;
    int tag;

    /** When it began, which traffic that passes by does not change. */
    long since;

    private long idleSince;
    private long entries = -1;
    private boolean napping;
  }

  final Operations operations;
  final Progress progress;
  final Map<Thread, Wait> byThread = new WeakHashMap<>();

  Waits(Operations operations) {
    this.operations = operations;
    progress = operations.progress();
  }

  @Override
  public void napping(
      long since, @Nullable Operation operation, @Nullable Retained owner, int peer, int tag) {
    Wait wait = byThread.computeIfAbsent(Thread.currentThread(), thread -> new Wait());
    if (since != wait.idleSince && progress.entries() != wait.entries) {
      wait.since = since;
    }
    wait.idleSince = since;
    wait.entries = progress.entries();
    wait.operation = operation;
    wait.owner = owner;
    wait.peer = peer;
    wait.tag = tag;
    wait.napping = true;
  }

  @Override
  public final void woke() {
    Wait wait = byThread.get(Thread.currentThread());
    if (wait != null) {
      wait.napping = false;
    }
  }

  /** Returns a thread's wait if its stack shows one, and that cannot be of a later call. */
  final @Nullable Wait current(Thread thread, Stack stack) {
    Wait wait = byThread.get(thread);
    return wait != null && isFresh(wait) && stack.waits() ? wait : null;
  }

  /** Returns what a thread has long been testing for in vain, if that is known. */
  @Nullable Wait pollOf(Thread thread) {
    return null;
  }

  /** Returns whether its thread, if it still waits at all, is in this wait's call. */
  final boolean isFresh(Wait wait) {
    return wait.napping || wait.entries == progress.entries();
  }

  /** Returns whether bytes that move without finishing an operation may be useful work. */
  final boolean carriesBulk() {
    return operations.serves()
        || operations.inFlight().stream()
            .anyMatch(it -> Math.max(it.input().bytes(), it.output().bytes()) >= BULK_BYTES);
  }
}
