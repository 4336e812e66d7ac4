package tutti.internal.hcoll.sim;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.IntUnaryOperator;

/**
 * Runs all ranks' recorded plans, with all the waiting that their contract allows: a send waits for
 * its receive, and a collective on a host for all its members. It moves no data, but tells an
 * observer what happens, and keeps time in network rounds.
 */
final class Schedule {
  interface Observer {
    default void local(int rank, Step step) {}

    default void message(int from, Range sent, int to, Range received) {}

    /** Reports a collective on a host, with each member's arguments. */
    default void meeting(int[] ranks, List<Operands> calls) {}
  }

  /** A plan under way: a rank's own, or a nested one. */
  private static final class Strand {
    final int rank;
    final List<Step> steps;
    final Strand parent;
    int next;
    int pending;

    /** When the round began, and the latest that any of its steps has ended so far. */
    int clock;

    int latest;

    Strand(int rank, List<Step> steps, Strand parent) {
      this.rank = rank;
      this.steps = steps;
      this.parent = parent;
      latest = parent == null ? 0 : parent.clock;
    }
  }

  private record Posted(Strand strand, Step.Transfer transfer) {}

  private record Arrival(Strand strand, Operands call) {}

  /** A group's n-th collective, which is the n-th that each member nests on it. */
  private static final class Turns {
    final Map<Integer, Integer> taken = new HashMap<>();
    final Map<Integer, List<Arrival>> open = new HashMap<>();
  }

  private final Cluster cluster;
  private final Observer observer;
  private final IntUnaryOperator choice;
  private final List<Strand> ready = new ArrayList<>();

  /** By sender and receiver alone, since nested collectives share their parent's tag. */
  private final Map<Integer, Queue<Posted>> unmatched = new HashMap<>();

  private final Map<Cluster.Group, Turns> turns = new HashMap<>();

  private Schedule(Cluster cluster, Observer observer, IntUnaryOperator choice) {
    this.cluster = cluster;
    this.observer = observer;
    this.choice = choice;
  }

  /**
   * Returns the messages between hosts on the longest chain of steps that wait for each other.
   *
   * @param choice given how many plans can go on, says which does
   */
  static int run(
      Cluster cluster, List<List<Step>> plans, Observer observer, IntUnaryOperator choice) {
    Schedule schedule = new Schedule(cluster, observer, choice);
    List<Strand> ranks = new ArrayList<>();
    plans.forEach(plan -> ranks.add(new Strand(ranks.size(), plan, null)));
    schedule.ready.addAll(ranks);
    schedule.drain();
    int rounds = 0;
    for (Strand rank : ranks) {
      if (rank.pending > 0) {
        throw new AssertionError("deadlock: rank " + rank.rank + " waits at step " + rank.next);
      }
      rounds = Math.max(rounds, rank.latest);
    }
    return rounds;
  }

  private void drain() {
    while (!ready.isEmpty()) {
      Collections.swap(ready, choice.applyAsInt(ready.size()), ready.size() - 1);
      runRound(ready.remove(ready.size() - 1));
    }
  }

  private void runRound(Strand strand) {
    strand.clock = strand.latest;
    if (strand.next == strand.steps.size()) {
      if (strand.parent != null) {
        complete(strand.parent, strand.clock);
      }
      return;
    }
    strand.pending = 1;
    while (true) {
      Step step = strand.steps.get(strand.next++);
      if (step instanceof Step.EndRound) {
        break;
      } else if (step instanceof Step.Transfer transfer) {
        strand.pending++;
        post(new Posted(strand, transfer));
      } else if (step instanceof Step.BetweenHosts nested) {
        strand.pending++;
        ready.add(new Strand(strand.rank, nested.plan(), strand));
      } else if (step instanceof Step.OnHost nested) {
        strand.pending++;
        arrive(nested.group(), new Arrival(strand, nested.call()));
      } else {
        observer.local(strand.rank, step);
      }
    }
    complete(strand, strand.clock);
  }

  private void complete(Strand strand, int time) {
    strand.latest = Math.max(strand.latest, time);
    if (--strand.pending == 0) {
      ready.add(strand);
    }
  }

  private void post(Posted mine) {
    boolean isSend = mine.transfer().isSend();
    int from = isSend ? mine.strand().rank : mine.transfer().peer();
    int to = isSend ? mine.transfer().peer() : mine.strand().rank;
    // An odd multiplier that no pattern of peers shares keeps the routes apart in the map.
    Integer route = (from * cluster.size() + to) * 0x9E3779B1;
    Queue<Posted> queue = unmatched.computeIfAbsent(route, unused -> new ArrayDeque<>(1));
    if (queue.isEmpty() || queue.peek().transfer().isSend() == isSend) {
      queue.add(mine);
      return;
    }
    Posted theirs = queue.remove();
    if (queue.isEmpty()) {
      unmatched.remove(route);
    }
    Posted send = isSend ? mine : theirs;
    Posted receive = isSend ? theirs : mine;
    observer.message(from, send.transfer().range(), to, receive.transfer().range());
    int crossing = cluster.hostOf(from) == cluster.hostOf(to) ? 0 : 1;
    int time = Math.max(mine.strand().clock, theirs.strand().clock) + crossing;
    complete(mine.strand(), time);
    complete(theirs.strand(), time);
  }

  private void arrive(Cluster.Group group, Arrival arrival) {
    Turns queue = turns.computeIfAbsent(group, unused -> new Turns());
    Integer turn = queue.taken.merge(arrival.strand().rank, 1, Integer::sum);
    List<Arrival> present = queue.open.computeIfAbsent(turn, unused -> new ArrayList<>());
    present.add(arrival);
    if (present.size() == group.ranks.length) {
      queue.open.remove(turn);
      present.sort((a, b) -> a.strand().rank - b.strand().rank);
      observer.meeting(group.ranks, present.stream().map(Arrival::call).toList());
      int time = present.stream().mapToInt(member -> member.strand().clock).max().orElseThrow();
      present.forEach(member -> complete(member.strand(), time));
    }
  }
}
