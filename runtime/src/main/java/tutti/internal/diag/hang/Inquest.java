package tutti.internal.diag.hang;

import java.util.ArrayList;
import java.util.List;
import tutti.internal.diag.hang.Post.Kind;

/**
 * How ranks settle on one of them to collect all states and end the job, though any may be deaf.
 *
 * <p>A rank that is overdue alarms rank 0, and while no question follows, a few others in turn. An
 * alarmed rank asks everyone. A rank that has answered does not collect, and a collector answers
 * only a lower one, so of several collectors the lowest is left.
 */
final class Inquest {
  /** How long an alarm may go unheeded. */
  static final long ALARM_NANOS = 3_000_000_000L;

  /** How long a collector waits for the next answer. */
  static final long ANSWER_NANOS = 5_000_000_000L;

  /** How long a rank trusts that the collector it answered will end the job. */
  static final long TRUST_NANOS = 60_000_000_000L;

  private static final int NOBODY = -1;

  /** The rank that takes part. */
  interface Rank {
    RankState state();

    void send(int to, Kind kind, List<RankState> states);

    void end(int overdue, List<RankState> states);
  }

  private enum Role {
    NONE,
    ALARMING,
    COLLECTING,
    ANSWERED
  }

  private final int rank;
  private final int size;
  private final Rank self;
  private final List<RankState> states = new ArrayList<>();
  private Role role = Role.NONE;
  private int overdue = NOBODY;
  private int alarms;
  private long until;

  Inquest(int rank, int size, Rank self) {
    this.rank = rank;
    this.size = size;
    this.self = self;
  }

  boolean isOpen() {
    return role != Role.NONE;
  }

  /** Hears that this rank has been blocked for too long. */
  void overdue(long now) {
    role = Role.ALARMING;
    alarms = 0;
    until = now;
  }

  /** Acts only in {@link #advance}, since a question may have come with the alarm. */
  void alarmedBy(int sender) {
    overdue = overdue == NOBODY ? sender : overdue;
  }

  void askedBy(int collector, long now) {
    if (role != Role.COLLECTING || collector < rank) {
      role = Role.ANSWERED;
      until = now + TRUST_NANOS;
      self.send(collector, Kind.STATES, List.of(self.state()));
    }
  }

  void heard(RankState state, long now) {
    if (role == Role.COLLECTING && state.rank() != rank) {
      states.add(state);
      until = now + ANSWER_NANOS;
    }
  }

  void advance(long now) {
    boolean due = now - until >= 0;
    if (role == Role.ALARMING && due && overdue == NOBODY) {
      alarm(now);
    }
    if ((role == Role.NONE || role == Role.ALARMING) && overdue != NOBODY) {
      collect(now);
    } else if (role == Role.COLLECTING && (due || states.size() == size)) {
      self.end(overdue, states);
    } else if (role == Role.ANSWERED && due) {
      role = Role.NONE;
    }
  }

  private void alarm(long now) {
    // They are spread out, because the ranks of one host tend to fail together.
    int[] candidates = {0, Math.min(1, size - 1), size / 2, size - 1, rank};
    int candidate = candidates[alarms++];
    if (candidate == rank) {
      overdue = rank;
      return;
    }
    self.send(candidate, Kind.ALARM, List.of());
    // After the last, ranks turn to themselves one by one.
    until = now + ALARM_NANOS + (alarms == candidates.length - 1 ? ALARM_NANOS * rank / size : 0);
  }

  private void collect(long now) {
    role = Role.COLLECTING;
    until = now + ANSWER_NANOS;
    states.clear();
    states.add(self.state());
    for (int other = 0; other < size; other++) {
      if (other != rank) {
        self.send(other, Kind.QUESTION, List.of());
      }
    }
  }
}
