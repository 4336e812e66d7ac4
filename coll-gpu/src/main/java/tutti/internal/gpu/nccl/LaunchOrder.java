package tutti.internal.gpu.nccl;

import java.util.ArrayDeque;
import tutti.internal.gpu.team.TeamLock;

/**
 * The lock under which a process launches NCCL calls, and when {@link NcclPath} may take it early
 * or launch ahead. Both pay only while ranks start calls in the same order, so each wait that
 * suggests otherwise turns them off, for twice as many launches as the last.
 */
final class LaunchOrder {
  private static final int SHORTEST_PAUSE = 16;

  final TeamLock lock = new TeamLock();

  /** The calls that wait to take the lock early, in the order of their starts. */
  final ArrayDeque<NcclPath> line = new ArrayDeque<>();

  private int comms;
  private int skipping;
  private int heldAhead;
  private long lastRelease = System.nanoTime();

  // In launches: what is left of the pause, and the length of the next.
  private long pauseLeft;
  private long nextPause = SHORTEST_PAUSE;

  /** Counts an NCCL communicator in or out. */
  void countComm(int change) {
    comms += change;
  }

  /** Counts a persistent collective in or out that other ranks may launch ahead. */
  void countSkipping(int change) {
    skipping += change;
  }

  /** A call that a peer has launched ahead could not pass another communicator's early hold. */
  boolean mayLockEarly() {
    return pauseLeft == 0 && (comms == 1 || skipping == 0);
  }

  /** Two ranks that launched ahead on different communicators would wait for each other. */
  boolean mayLaunchAhead() {
    return pauseLeft == 0 && comms == 1;
  }

  void stopLockingEarly() {
    if (pauseLeft == 0) {
      pauseLeft = nextPause;
      nextPause *= 2;
    }
  }

  /** Releases the lock. Only a holder that has launched counts as progress. */
  void release(boolean launched) {
    lock.release();
    if (launched) {
      lastRelease = System.nanoTime();
      pauseLeft = Math.max(0, pauseLeft - 1);
    }
  }

  /** Takes over the lock from a call that was launched ahead. */
  void holdUntilOver(Launch launch) {
    heldAhead++;
    launch.whenOver(
        () -> {
          heldAhead--;
          release(/* launched= */ true);
        });
  }

  boolean isHeldAhead() {
    return heldAhead > 0;
  }

  /** Returns for how long, from a {@link System#nanoTime} on, the lock has seen no progress. */
  long nanosWithoutRelease(long since) {
    long now = System.nanoTime();
    return Math.min(now - since, now - lastRelease);
  }
}
