package tutti.internal.gpu.nccl;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import tutti.internal.device.Device;
import tutti.internal.gpu.team.TeamLock;

/**
 * The lock under which a process launches NCCL calls, and when {@link NcclPath} may take it early
 * or launch ahead. Both pay only while ranks start calls in the same order, so a long wait for the
 * lock turns them off for some launches, and for twice as many if it soon happens again.
 */
final class LaunchOrder {
  private static final int SHORTEST_PAUSE = 16;
  private static final int LONGEST_PAUSE = 4096;

  /** After this many launches without a pause, the next pause is the shortest. */
  private static final int FORGET_AFTER = 64;

  final TeamLock lock = new TeamLock();

  /** The calls that wait to take the lock early, in the order of their starts. */
  final ArrayDeque<NcclPath> line = new ArrayDeque<>();

  private final Device device;
  private final boolean launchesAhead;
  private int comms;
  private int skipping;
  private @Nullable Launch ahead;
  private long lastRelease = System.nanoTime();

  /** How many launches the pause still lasts, or if negative, how many ago it ended. */
  private long pauseLeft = -FORGET_AFTER;

  private int pause;

  LaunchOrder(Device device, boolean launchesAhead) {
    this.device = device;
    this.launchesAhead = launchesAhead;
  }

  /** Counts an NCCL communicator in or out. */
  void countComm(int change) {
    comms += change;
  }

  /** Counts a persistent collective in or out that other ranks may launch ahead. */
  void countSkipping(int change) {
    skipping += change;
  }

  /**
   * A call that a peer has launched ahead must get the lock here. It can share it with an early
   * holder of its own NCCL communicator, but would wait for ever behind one of another.
   */
  boolean mayLockEarly() {
    return pauseLeft <= 0 && (comms == 1 || skipping == 0);
  }

  /** Two ranks that launched ahead on different communicators would wait for each other. */
  boolean mayLaunchAhead() {
    return launchesAhead && pauseLeft <= 0 && comms == 1;
  }

  void stopLockingEarly() {
    if (pauseLeft <= 0) {
      pause = pauseLeft <= -FORGET_AFTER ? SHORTEST_PAUSE : Math.min(2 * pause, LONGEST_PAUSE);
      pauseLeft = pause;
    }
  }

  /** Releases the lock. Only a holder that has launched counts as progress. */
  void release(boolean launched) {
    lock.release();
    if (launched) {
      lastRelease = System.nanoTime();
      pauseLeft--;
    }
  }

  /** Takes over the lock from a call that was launched ahead. */
  void holdUntilOver(Launch launch) {
    ahead = launch;
    device.deferFrees(true);
    launch.whenOver(
        () -> {
          ahead = null;
          device.deferFrees(false);
          release(/* launched= */ true);
        });
  }

  boolean isHeldAhead() {
    return ahead != null;
  }

  /** Returns whether the lock's holder waits for the program's kernels, and not for a peer. */
  boolean awaitsProgram() {
    return ahead != null && ahead.awaitsProgram();
  }

  /** Returns for how long, from a {@link System#nanoTime} on, the lock has seen no progress. */
  long nanosWithoutRelease(long since) {
    long now = System.nanoTime();
    return Math.min(now - since, now - lastRelease);
  }
}
