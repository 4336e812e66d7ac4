package tutti.internal.diag.hang;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tutti.internal.diag.Words;
import tutti.internal.diag.hang.RankState.Activity;
import tutti.internal.diag.hang.RankState.Kind;
import tutti.internal.diag.hang.RankState.Mode;
import tutti.internal.diag.hang.RankState.Need;
import tutti.internal.diag.hang.Waits.Wait;
import tutti.internal.runtime.Communicator;
import tutti.internal.runtime.Instance;

/** Takes this rank's state under the runtime's lock, and changes nothing. */
final class Survey {
  private static final int MOST_THREADS = 64;
  private static final int MOST_NEEDS = 64;
  private static final int MOST_COMMUNICATORS = 1024;

  private final Instance instance;
  private final Waits waits;
  private final Needs needs;

  Survey(Instance instance, Waits waits) {
    this.instance = instance;
    this.waits = waits;
    needs = new Needs(instance);
  }

  /** Does as {@link RankState#isStuck}, at less cost than a whole state. */
  boolean isStuck() {
    return RankState.areStuck(threads(false));
  }

  /** Returns the state of a rank whose program has, or has not, lately been {@code calling} MPI. */
  RankState take(boolean calling) {
    List<Activity> threads = threads(calling);
    Set<Need> awaited = new LinkedHashSet<>();
    threads.forEach(thread -> awaited.addAll(thread.needs()));
    List<Need> pending =
        bounded(
            Stream.concat(needs.ofProgram(), needs.locks()).filter(it -> !awaited.contains(it)));
    Map<Long, Integer> sequences = new HashMap<>();
    instance.communicators().live().values().stream()
        .filter(Communicator::isFormed)
        .limit(MOST_COMMUNICATORS)
        .forEach(it -> sequences.put(Needs.keyOf(it), it.sequence()));
    return new RankState(
        instance.job().rank(),
        waits.progress.entries() + waits.operations.finishes(),
        threads,
        pending,
        new Strays(instance).near(Stream.concat(awaited.stream(), pending.stream()).toList()),
        sequences);
  }

  private List<Activity> threads(boolean calling) {
    Map<Thread, StackTraceElement[]> stacks = new HashMap<>(Thread.getAllStackTraces());
    // That leaves virtual threads out.
    waits
        .byThread
        .keySet()
        .forEach(thread -> stacks.computeIfAbsent(thread, Thread::getStackTrace));
    long now = System.nanoTime();
    List<Activity> found = new ArrayList<>();
    stacks.forEach(
        (thread, frames) -> {
          Activity activity = activity(thread, new Stack(frames), now);
          if (activity != null) {
            found.add(activity);
          }
        });
    found.sort(
        Comparator.comparing((Activity it) -> !it.isAtWork())
            .thenComparing(Activity::mode)
            .thenComparing(Activity::daemon)
            .thenComparing(Activity::thread));
    if (calling
        && !found.isEmpty()
        && found.stream().allMatch(it -> it.call().isEmpty() && it.needs().isEmpty())) {
      Activity it = found.get(0);
      found.set(
          0, new Activity(it.thread(), it.daemon(), Mode.CALLING, "", it.site(), 0, List.of()));
    }
    // Of a large pool of workers, a few say enough.
    return Stream.concat(
            found.stream().filter(Activity::isBlocked).limit(MOST_THREADS),
            found.stream().filter(it -> !it.isBlocked()).limit(MOST_THREADS))
        .toList();
  }

  private @Nullable Activity activity(Thread thread, Stack stack, long now) {
    Wait wait = waits.current(thread, stack);
    Mode mode = wait != null ? Mode.BLOCKED : stack.mode(thread.getState());
    if (mode == null) {
      return null;
    }
    List<Need> awaited = wait == null ? List.of() : bounded(needs.of(wait, stack.call()));
    Wait poll = mode == Mode.CALLING || mode == Mode.SLEEPING ? waits.pollOf(thread) : null;
    if (poll != null) {
      awaited = bounded(needs.ofPoll(poll));
      mode = awaited.isEmpty() ? mode : Mode.POLLING;
    }
    return new Activity(
        Words.quoted(thread.getName()),
        // The common pool's threads are daemons, but run the program's tasks.
        thread.isDaemon() && !(thread instanceof ForkJoinWorkerThread),
        mode,
        stack.call(),
        stack.site(),
        wait == null ? 0 : now - wait.since,
        awaited);
  }

  private static List<Need> bounded(Stream<Need> all) {
    Comparator<Need> order =
        Comparator.comparing((Need need) -> need.kind() != Kind.COLLECTIVE)
            .thenComparing(Need::kind)
            .thenComparing(Need::where)
            .thenComparingInt(Need::tag)
            .thenComparingInt(Need::peer);
    return all.distinct().sorted(order).limit(MOST_NEEDS).toList();
  }
}
