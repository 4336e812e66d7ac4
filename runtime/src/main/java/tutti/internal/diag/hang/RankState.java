package tutti.internal.diag.hang;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * All that a report knows of one rank. Its texts are safe to print. A communicator is known by a
 * key that is the same on all its ranks.
 *
 * @param events grows whenever the rank gets on
 * @param pending its unfinished operations that no thread is known to wait for, and its locks
 * @param strays some messages that have reached it and that no receive has matched
 * @param sequences by communicator, the number of the last collective that it began
 */
record RankState(
    int rank,
    long events,
    List<Activity> threads,
    List<Need> pending,
    List<Stray> strays,
    Map<Long, Integer> sequences) {
  /** As a peer, a root or a tag. */
  static final int ANY = -1;

  static final int NONE = -2;

  /** As a world rank. */
  static final int FOREIGN = -3;

  private static final Pattern DYNAMIC =
      Pattern.compile("accept|(dis)?connect|spawn.*|.*(Name|Port)");

  /** What a thread is doing. */
  enum Mode {
    BLOCKED,
    /** Testing again and again for what does not come. It may do useful work in between. */
    POLLING,
    /** In and out of MPI calls, or in one that has not gone to sleep. */
    CALLING,
    FILE_ACCESS,
    COMPUTING,
    SLEEPING,
    /** In a wait that the clock ends if nothing else does. */
    TIMED,
    /** In a native method of the JDK's, which mostly means input or output. */
    INPUT_OUTPUT,
    /** Waiting for a process that it has started. */
    SUBPROCESS,
    /** Waiting for another thread. */
    PARKED
  }

  /**
   * One thread.
   *
   * @param call the MPI call that it is in, or ""
   * @param needs what a blocked or polling thread waits for, as far as that is known
   */
  record Activity(
      String thread,
      boolean daemon,
      Mode mode,
      String call,
      String site,
      long nanos,
      List<Need> needs) {
    boolean isBlocked() {
      return mode == Mode.BLOCKED;
    }

    boolean isAtWork() {
      return mode != Mode.BLOCKED && mode != Mode.PARKED && !isHousekeeping();
    }

    /** A daemon that sleeps or listens is taken for housekeeping, as most are. */
    boolean isHousekeeping() {
      return switch (mode) {
        case SLEEPING, TIMED, INPUT_OUTPUT -> daemon;
        default -> false;
      };
    }

    /** Returns whether what it waits for is not up to this job. */
    boolean waitsForOthers() {
      return isBlocked()
          && (DYNAMIC.matcher(call).matches()
              || needs.stream().anyMatch(need -> need.process() == FOREIGN));
    }
  }

  enum Kind {
    SEND,
    RECEIVE,
    COLLECTIVE,
    /** A collective that is not matched by its place in the communicator's order. */
    MEETING,
    /** Any other step that a peer must take. */
    PEER,
    LOCK,
    /** A lock that this rank has. */
    HELD,
    OTHER
  }

  /**
   * An operation, or something like one.
   *
   * @param where the communicator, window or file in words
   * @param peer the peer or root, as the program gave it
   * @param process the peer's world rank; {@link #FOREIGN} also if any possible peer is
   * @param tag or a collective's sequence number
   * @param members the world ranks that take part or may send, as pairs of first and last
   */
  record Need(
      Kind kind,
      String call,
      long communicator,
      String where,
      int peer,
      int process,
      int tag,
      long bytes,
      List<Integer> members) {}

  record Stray(long communicator, String where, int peer, int process, int tag, long bytes) {}

  List<Activity> blocked() {
    return threads.stream().filter(Activity::isBlocked).toList();
  }

  /** Returns whether only another rank of this job could make it go on. */
  boolean isStuck() {
    return areStuck(threads);
  }

  static boolean areStuck(List<Activity> threads) {
    return threads.stream().anyMatch(Activity::isBlocked)
        && threads.stream().noneMatch(thread -> thread.isAtWork() || thread.waitsForOthers());
  }

  boolean hasHousekeeping() {
    return threads.stream().anyMatch(Activity::isHousekeeping);
  }

  boolean isFinalizing() {
    return blocked().stream().anyMatch(thread -> thread.call().equals("Finalize"));
  }
}
