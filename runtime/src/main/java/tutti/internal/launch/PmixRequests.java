package tutti.internal.launch;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.progress.Progress;

/**
 * Makes this process's {@link PmixCalls}, one at a time, and waits for their replies.
 *
 * <p>The servers of PMIx 4.2 and 5.0 can lose a reply while they send another message to the same
 * client. So no two requests overlap. An event, such as a child's end, can still take a reply's
 * place. So a request about a key that gets no reply is followed by a lookup of that key. The
 * server works in order, so the lookup's reply shows the outcome of both.
 */
final class PmixRequests {
  /** It doubles with each lookup, in case the server is only slow. */
  private static final long FIRST_TIMEOUT_NANOS = 4_000_000_000L;

  private static final long NO_TIMEOUT = Long.MAX_VALUE;

  /** The first thread's request is in flight. The runtime's lock guards this. */
  private static final Queue<Thread> threads = new ArrayDeque<>();

  /**
   * A status of 0 or a PMIx error, and what the call has found.
   *
   * @param replaced whether this is the reply to a lookup, which followed the request
   */
  @SuppressWarnings("ArrayRecordComponent") // Replies are never compared.
  record Reply(int status, byte @Nullable [] value, boolean replaced) {}

  private final Progress progress;

  PmixRequests(Progress progress) {
    this.progress = progress;
  }

  /**
   * Starts a call once the earlier ones are over, and waits for it.
   *
   * @param key the key that it is about, or null for a spawn
   */
  Reply make(LongSupplier start, byte @Nullable [] key) {
    Thread self = Thread.currentThread();
    threads.add(self);
    try {
      for (long idle = 0; threads.peek() != self; ) {
        idle = progress.advance(null, idle);
      }
      long call = start.getAsLong();
      long timeout = key == null ? NO_TIMEOUT : FIRST_TIMEOUT_NANOS;
      boolean replaced = false;
      while (!await(call, timeout) && key != null) {
        // The old call is never freed, since PMIx may yet report on it.
        call = PmixCalls.lookup(key);
        timeout *= 2;
        replaced = true;
      }
      return new Reply(PmixCalls.status(call), PmixCalls.finish(call), replaced);
    } finally {
      threads.remove(self);
    }
  }

  /** Returns whether the reply has come in time. */
  private boolean await(long call, long timeoutNanos) {
    if (call == 0) {
      throw new Failure(ErrorClass.NO_MEM, "there is no memory for a PMIx request; free some");
    }
    long start = System.nanoTime();
    for (long idle = 0; PmixCalls.status(call) == PmixCalls.PENDING; ) {
      if (System.nanoTime() - start > timeoutNanos) {
        return false;
      }
      idle = progress.advance(null, idle);
    }
    return true;
  }
}
