package tutti.internal.calls;

import java.util.function.BooleanSupplier;
import tutti.internal.operation.OperationPool;
import tutti.internal.progress.Progress;

/**
 * Looks through an array for a finished request. The caller holds the lock.
 *
 * <p>A loop that drains a long array must not read all of it for every few requests. So a scan is
 * repeated only after something has changed, and one of a long array is followed by polling for as
 * long as it took, which lets a batch of requests finish.
 */
final class RequestScan<A> implements BooleanSupplier {
  static final int NONE_ACTIVE = -1;
  static final int NONE_FINISHED = -2;

  /** Above this length, "any" takes requests in turn and not the first that has finished. */
  static final int LONG_ARRAY = 1024;

  private static final long SCAN_NANOS_PER_REQUEST = 10;
  private static final int MOST_SCAN_TIMES = 16;

  /** Where the last scan of a long array ended. It is only a hint, so all arrays share it. */
  private static int resumeAt;

  private final OperationPool operations;
  private final Progress progress;
  private final RequestArrays<A, ?> arrays;
  private final A requests;
  private final int length;
  private long eventsAtScan = -1;
  private int found;

  RequestScan(RequestArrays<A, ?> arrays, A requests, int length) {
    this.arrays = arrays;
    operations = MpiState.runtime().operations();
    this.length = length;
    this.requests = requests;
    progress = operations.progress();
  }

  /**
   * Returns the index of a finished request, or {@link #NONE_ACTIVE}, or unless it waits {@link
   * #NONE_FINISHED}.
   */
  int find(boolean wait) {
    long before = operations.finishes();
    if (!wait) {
      progress.waiting.testRequests();
      pollForMore(before);
    }
    for (long idle = 0; !getAsBoolean() && wait; before = operations.finishes()) {
      idle = progress.waiting.advanceUntil(this, null, 0, 0, idle);
      pollForMore(before);
    }
    return found;
  }

  /** For a long array, once operations finish, polls until none has for the time of a scan. */
  private void pollForMore(long finishesBefore) {
    if (length <= LONG_ARRAY || operations.finishes() == finishesBefore) {
      return;
    }
    long scan = length * SCAN_NANOS_PER_REQUEST;
    long start = System.nanoTime();
    long idle = 0;
    for (long now = start, last = start;
        operations.active() > 0 && now - last < scan && now - start < MOST_SCAN_TIMES * scan; ) {
      long before = operations.finishes();
      idle = progress.waiting.advance(null, idle);
      now = System.nanoTime();
      last = operations.finishes() == before ? last : now;
    }
  }

  /** Returns whether a wait for any of the requests is over. */
  @Override
  public boolean getAsBoolean() {
    long events = operations.finishes() + progress.entries();
    if (events != eventsAtScan) {
      eventsAtScan = events;
      found = scan();
    }
    return found != NONE_FINISHED;
  }

  private int scan() {
    boolean isLong = length > LONG_ARRAY;
    int result = NONE_ACTIVE;
    int index = isLong && resumeAt < length ? resumeAt : 0;
    for (int left = length; left > 0; left--) {
      RequestHandle<?> request = arrays.get(requests, index);
      if (request.isRunning()) {
        result = NONE_FINISHED;
      } else if (request.isPending()) {
        resumeAt = isLong ? index : resumeAt;
        return index;
      }
      index = index + 1 == length ? 0 : index + 1;
    }
    return result;
  }
}
