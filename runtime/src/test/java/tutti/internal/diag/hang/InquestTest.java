package tutti.internal.diag.hang;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.function.IntPredicate;
import org.testng.annotations.Test;
import tutti.internal.diag.hang.Post.Kind;

/** Whole jobs in one thread, with messages that take random times. */
public class InquestTest {
  private static final long TICK = 50_000_000;

  private record Event(long time, Runnable action) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return Long.compare(time, other.time);
    }
  }

  private static final class Job {
    final PriorityQueue<Event> events = new PriorityQueue<>();
    final List<Inquest> ranks = new ArrayList<>();
    final List<Integer> reportSizes = new ArrayList<>();
    final Random random;
    final IntPredicate deaf;
    long now;
    int messages;

    Job(int size, long seed, IntPredicate deaf) {
      this.deaf = deaf;
      random = new Random(seed);
      for (int rank = 0; rank < size; rank++) {
        Inquest inquest = new Inquest(rank, size, new Member(this, rank));
        ranks.add(inquest);
        if (!deaf.test(rank)) {
          later(
              () -> {
                if (!inquest.isOpen()) {
                  inquest.overdue(now);
                }
              });
        }
      }
    }

    void later(Runnable action) {
      events.add(new Event(now + TICK * random.nextInt(10), action));
    }

    void run() {
      for (; now < 8 * Inquest.ALARM_NANOS + Inquest.ANSWER_NANOS; now += TICK) {
        while (!events.isEmpty() && events.peek().time <= now) {
          events.remove().action.run();
        }
        ranks.forEach(rank -> rank.advance(now));
      }
    }
  }

  private static final class Member implements Inquest.Rank {
    private final Job job;
    private final int rank;
    private boolean ended;

    Member(Job job, int rank) {
      this.job = job;
      this.rank = rank;
    }

    @Override
    public RankState state() {
      return new RankState(rank, 0, List.of(), List.of(), List.of(), Map.of());
    }

    @Override
    public void send(int to, Kind kind, List<RankState> states) {
      job.messages++;
      Inquest other = job.ranks.get(to);
      if (!job.deaf.test(to)) {
        job.later(
            switch (kind) {
              case ALARM -> () -> other.alarmedBy(rank);
              case QUESTION -> () -> other.askedBy(rank, job.now);
              default -> () -> other.heard(states.get(0), job.now);
            });
      }
    }

    @Override
    public void end(int overdue, List<RankState> states) {
      if (!ended) {
        job.reportSizes.add(states.size());
      }
      ended = true;
    }
  }

  @Test
  public void oneRankReportsAllThatCanAnswerWhoeverIsDeaf() {
    for (int mask = 0; mask < 255; mask++) {
      int deaf = mask;
      Job job = new Job(8, mask, rank -> (deaf >> rank & 1) != 0);
      job.run();
      assertEquals(job.reportSizes, List.of(8 - Integer.bitCount(deaf)), "deaf " + deaf);
    }
  }

  @Test
  public void aThousandRanksSendAFewMessagesEachThoughTheFirstHostIsDeaf() {
    Job job = new Job(1000, 1, rank -> rank < 128);
    job.run();
    assertEquals(job.reportSizes, List.of(872));
    assertTrue(job.messages < 6000, job.messages + " messages");
  }
}
