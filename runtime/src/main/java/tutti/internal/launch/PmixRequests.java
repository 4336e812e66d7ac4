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
 * <p>The servers of PMIx 4.2 and 5.0 can lose a reply about a key while they send another message
 * to the same client. So these calls do not overlap. An event, such as a child's end, can still
 * take a reply's place. So a request about a key that gets no reply is followed by a lookup of that
 * key. The server works in order, so the lookup's reply shows the outcome of both. A spawn may take
 * any time, and has no key to look up.
 */
final class PmixRequests {
  /** It doubles with each lookup, in case the server is only slow. */
  private static final long FIRST_TIMEOUT_NANOS = 4_000_000_000L;

  private static final Reply NO_MEMORY = new Reply(PmixCalls.NO_MEMORY, null, false);

  /**
   * Only the first may be in flight. Any waiting thread advances it, since its own may be a virtual
   * thread without a carrier. The runtime's lock guards this.
   */
  private static final Queue<Request> queue = new ArrayDeque<>();

  /**
   * A status of 0 or a PMIx error, and what the call has found.
   *
   * @param replaced whether this is the reply to a lookup, which followed the request
   */
  @SuppressWarnings("ArrayRecordComponent") // Replies are never compared.
  record Reply(int status, byte @Nullable [] value, boolean replaced) {}

  private static final class Request {
    final LongSupplier start;
    final byte @Nullable [] key;
    long call;
    long sentAt;
    int lookups;
    @Nullable Reply reply;

    Request(LongSupplier start, byte @Nullable [] key) {
      this.start = start;
      this.key = key;
    }

    /** Takes the next step that is due, and returns whether the reply has come. */
    boolean advance() {
      if (reply != null) {
        return true;
      } else if (call == 0) {
        send(start.getAsLong());
      } else if (PmixCalls.status(call) != PmixCalls.PENDING) {
        // This stays if finish throws, which it does after it has freed the call.
        reply = NO_MEMORY;
        reply = new Reply(PmixCalls.status(call), PmixCalls.finish(call), lookups > 0);
      } else if (key != null && System.nanoTime() - sentAt > FIRST_TIMEOUT_NANOS << lookups) {
        // The old call is never freed, since PMIx may yet report on it.
        lookups++;
        send(PmixCalls.lookup(key));
      }
      return reply != null;
    }

    private void send(long started) {
      call = started;
      sentAt = System.nanoTime();
      if (call == 0) {
        reply = NO_MEMORY;
      }
    }
  }

  private PmixRequests() {}

  /**
   * Starts a call once the earlier ones are over, and waits for it.
   *
   * @param key the key that it is about, or null for a spawn
   */
  static Reply make(Progress progress, LongSupplier start, byte @Nullable [] key) {
    Request request = new Request(start, key);
    queue.add(request);
    try {
      for (long idle = 0; request.reply == null; ) {
        if (queue.element().advance()) {
          queue.remove();
          idle = 0;
        } else {
          idle = progress.waiting.advance(null, idle);
        }
      }
    } finally {
      // If the wait has failed, a call in flight stays for the next request to wait for.
      if (request.call == 0) {
        queue.remove(request);
      }
    }
    if (request.reply.status() == PmixCalls.NO_MEMORY) {
      throw new Failure(ErrorClass.NO_MEM, "there is no memory for a PMIx request; free some");
    }
    return request.reply;
  }
}
