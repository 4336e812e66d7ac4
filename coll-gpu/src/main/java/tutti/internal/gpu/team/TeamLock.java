package tutti.internal.gpu.team;

import java.util.Arrays;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * This process's part of a lock that a team holds only if it has the part of every rank. A team
 * that gets some parts releases them and tries again. Then the lowest key wins, and a team's key is
 * equal on all its ranks.
 */
public final class TeamLock {
  private final TreeSet<Long> waiting = new TreeSet<>();
  private @Nullable Object owner;
  private int holds;

  /** Whether its holder has every rank's part, and so will release it without others' help. */
  private boolean acquired;

  /**
   * Returns whether {@link #tryAcquire} would succeed.
   *
   * @param owner what the team uses the lock for
   * @param shares whether the team may hold it together with others of that owner
   */
  public boolean isAvailable(Object owner, long key, boolean shares) {
    return (waiting.isEmpty() || waiting.first() >= key)
        && (holds == 0 || (shares && owner.equals(this.owner)));
  }

  /** Takes this process's part, if it {@link #isAvailable}. */
  public boolean tryAcquire(Object owner, long key, boolean shares) {
    if (!isAvailable(owner, key, shares)) {
      return false;
    }
    this.owner = owner;
    holds++;
    return true;
  }

  public void release() {
    holds--;
    acquired = false;
  }

  /** Keeps teams with higher keys from the lock until {@link #removeWaiter}. */
  public void addWaiter(long key) {
    waiting.add(key);
  }

  public void removeWaiter(long key) {
    waiting.remove(key);
  }

  /**
   * Gets the whole lock for a team, all of whose ranks are known to be in the call.
   *
   * @param next gets what releases it
   */
  public void acquire(GpuTeam team, long key, Consumer<Runnable> next) {
    addWaiter(key);
    team.whenOrNow(
        () -> !acquired,
        () -> {
          boolean held = tryAcquire(this, key, /* shares= */ false);
          team.allgather(
              new long[] {held ? 0 : 1}, refusals -> onRefusals(team, key, held, refusals, next));
        });
  }

  private void onRefusals(
      GpuTeam team, long key, boolean held, long[] refusals, Consumer<Runnable> next) {
    if (Arrays.stream(refusals).sum() > 0) {
      if (held) {
        release();
      }
      acquire(team, key, next);
      return;
    }
    // Only an exchange that has failed, and the operation with it, gets here without the part.
    removeWaiter(key);
    acquired |= held;
    next.accept(held ? this::release : () -> {});
  }
}
