package tutti.internal.diag.hang;

import org.jspecify.annotations.Nullable;
import tutti.internal.op.Operation;
import tutti.internal.op.Retained;
import tutti.internal.op.Vigil;
import tutti.internal.runtime.Catalog;
import tutti.internal.runtime.Instance;

/** All that a job loads of this package until one of its waits has lasted some seconds. */
public final class Sentry implements Vigil {
  /** Shortens the minute, for tests. */
  private static final String PATIENCE_PROPERTY = "tuttiInternal.hangMillis";

  private final Instance instance;
  private final long patienceNanos = Long.getLong(PATIENCE_PROPERTY, 60_000) * 1_000_000;

  private Sentry(Instance instance) {
    this.instance = instance;
  }

  /** Starts to watch as {@code diag_timeout} asks. The caller holds the lock. */
  public static void start(Instance instance) {
    long timeout = Catalog.timeoutNanos(instance.settings());
    if (timeout > 0) {
      Deadline.start(instance, timeout);
    } else if (timeout == 0) {
      Sentry sentry = new Sentry(instance);
      instance.progress().keepVigil(sentry, sentry.patienceNanos / 12);
    }
  }

  @Override
  public void napping(
      long since, @Nullable Operation operation, @Nullable Retained owner, int peer, int tag) {
    try {
      RollCall.start(instance, patienceNanos, since);
    } catch (RuntimeException | Error lacking) {
      // A job that is short of memory or descriptors goes without the report, but goes on.
      instance.progress().endVigil();
    }
  }
}
