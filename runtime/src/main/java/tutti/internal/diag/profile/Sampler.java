package tutti.internal.diag.profile;

import org.jspecify.annotations.Nullable;
import tutti.internal.diag.Words;
import tutti.internal.op.Site;

/**
 * Decides which calls are worth a walk of the stack. All are while a credit lasts, which grows with
 * time. After that a call's chance is in proportion to the time since the one before it ended, so
 * long calls are never missed. Each of the two rules spends at most one part in {@link #THRIFT}.
 */
final class Sampler {
  static final int MOST_SITES = 1024;

  private static final double THRIFT = 200;

  /** The credit at the start, and its limit, in walks. */
  private static final double BURST = 500;

  /** So many calls of each kind are located whatever the credit. */
  private static final int FIRST_CALLS = 16;

  private double walkNanos = 10_000;
  private double credit = BURST;
  private long previous;
  private long random;
  private int sites;

  Sampler(long now) {
    previous = now;
    random = now | 1;
  }

  /** Counts the current thread's call, and returns its site's row if it looked for that. */
  Tally.@Nullable Row count(Tally tally, long now, long nanos, long bytes) {
    double earned = (double) Math.max(now - previous, nanos) / (THRIFT * walkNanos);
    double grown = credit + (double) (now - previous) / (THRIFT * walkNanos);
    previous = now;
    credit = Math.min(BURST, grown);
    double chance = 1;
    if (credit >= 1) {
      credit--;
    } else if (tally.calls >= FIRST_CALLS) {
      chance = Math.min(1, earned);
    }
    Tally.Row row = chance == 1 || draw() < chance ? rowOf(tally, here()) : null;
    tally.add(row, chance, nanos, bytes);
    if (row != null) {
      previous = System.nanoTime();
      // A walk that lost its core says little of the next.
      walkNanos += (Math.min((double) (previous - now), 3 * walkNanos) - walkNanos) / 8;
    }
    return row;
  }

  private double draw() {
    random ^= random << 13;
    random ^= random >>> 7;
    random ^= random << 17;
    return (double) (random >>> 11) * 0x1p-53;
  }

  /** A {@link StackWalker}'s first use would cost a short job more than all the rest of this. */
  private static Site here() {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      if (Site.isUsers(frame.getClassName())) {
        return Site.of(frame);
      }
    }
    return Site.UNKNOWN;
  }

  Tally.Row rowOf(Tally tally, Site site) {
    String method = site.type().isEmpty() ? "" : site.type() + "." + site.method();
    String key = method + ":" + site.line();
    Tally.Row row = tally.rows.get(key);
    if (row != null) {
      return row;
    }
    if (sites == MOST_SITES) {
      return tally.row("", Tally.OTHER_LINES, "");
    }
    sites++;
    return tally.row(key, Words.safe(site.toString()), Words.safe(method));
  }
}
