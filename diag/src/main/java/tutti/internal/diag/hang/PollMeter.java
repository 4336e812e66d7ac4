package tutti.internal.diag.hang;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tutti.internal.diag.hang.Waits.Wait;
import tutti.internal.jni.CpuClock;
import tutti.internal.progress.CallListener;
import tutti.internal.progress.Progress;
import tutti.internal.progress.RefCounted;

/**
 * Distinguishes a thread that only polls from one that computes and occasionally tests for a
 * message, by the CPU time that it uses between tests. Other processes on the same core do not
 * affect that measure. It listens only while tests fail and nothing finishes, and pauses after it
 * has seen work.
 */
final class PollMeter implements CallListener {
  /** One thread's calls since the meter began to listen. */
  static final class Loop {
    /** The CPU time allowed for returning from one call and entering the next. */
    private static final long LOOP_OVERHEAD_NANOS = 1_000;

    /** A thread that was off its core for this long is assumed to have slept. */
    private static final long SLEEP_NANOS = 20_000;

    /** The CPU time allowed for a sleep, with cold caches, in addition to 1/200 of its length. */
    private static final long WAKE_UP_NANOS = 200_000;

    private static final long MIN_WORK_NANOS = 1_000_000;
    private static final long DECAY_NANOS = 200_000_000;

    private final Wait wait = new Wait();
    private volatile boolean inPoll;
    private volatile boolean otherCalls;
    private long polls;
    private long enteredCpu;
    private long leftAt;
    private long leftCpu;
    private long clockCost;
    private long longestPause;

    // Total CPU time, and the part between polls beyond the allowances. Both are halved whenever
    // the total exceeds DECAY_NANOS.
    private long cpuNanos;
    private long workNanos;

    synchronized void enter(long now, long cpu) {
      if (polls++ == 0) {
        wait.since = now;
      } else {
        long pause = now - leftAt;
        // A virtual thread may have changed carriers.
        long busy = Math.max(0, Math.min(cpu - leftCpu, pause));
        long slept = pause - busy;
        long allowed = LOOP_OVERHEAD_NANOS + 2 * clockCost;
        allowed += slept > SLEEP_NANOS ? WAKE_UP_NANOS + slept / 200 : 0;
        workNanos += Math.max(0, busy - allowed);
        cpuNanos += busy;
        longestPause = Math.max(longestPause, pause);
      }
      inPoll = true;
      enteredCpu = cpu;
    }

    /**
     * Takes two successive readings of the CPU clock, whose difference is the cost of a reading.
     */
    synchronized void leave(long now, long cpuBefore, long cpu) {
      inPoll = false;
      leftAt = now;
      leftCpu = cpu;
      clockCost = cpu - cpuBefore;
      cpuNanos += Math.max(0, Math.min(cpu - enteredCpu, WAKE_UP_NANOS));
      if (cpuNanos > DECAY_NANOS) {
        cpuNanos /= 2;
        workNanos /= 2;
      }
    }

    synchronized boolean works() {
      return otherCalls || (workNanos > MIN_WORK_NANOS && workNanos > cpuNanos / 10);
    }

    /** Returns whether it has polled several times with no work between, and still does. */
    synchronized boolean isIdle(long now, long slackNanos) {
      return polls > 2 && !works() && (inPoll || now - leftAt <= 2 * longestPause + slackNanos);
    }
  }

  private final Progress progress;
  private final long periodNanos;
  private final Map<Thread, Loop> loops = new ConcurrentHashMap<>();
  private boolean listening;
  private long tests;
  private long pausedUntil = System.nanoTime();

  PollMeter(Progress progress, long periodNanos) {
    this.progress = progress;
    this.periodNanos = periodNanos;
  }

  /** Starts or stops listening, given the time without progress. The caller holds the lock. */
  void sample(long now, long stalledNanos) {
    boolean tested = tests != progress.waiting.tests();
    tests = progress.waiting.tests();
    boolean suspect = stalledNanos >= periodNanos / 12;
    if (listening && loops.values().stream().anyMatch(Loop::works)) {
      pausedUntil = now + periodNanos / 4;
    }
    boolean listens = suspect && now - pausedUntil >= 0 && (listening || tested);
    if (listens != listening) {
      listening = listens;
      progress.setCallListener(listens ? this : null);
      loops.clear();
    }
    loops.keySet().removeIf(thread -> !thread.isAlive());
  }

  /** Returns the threads that it has seen polling. */
  Set<Thread> threads() {
    return loops.keySet();
  }

  /** Returns what a thread polls for, or null unless it does nothing else. */
  @Nullable Wait of(Thread thread, long now) {
    Loop loop = loops.get(thread);
    return listening && loop != null && loop.isIdle(now, periodNanos / 8) ? loop.wait : null;
  }

  /** Returns the longest time for which any thread has done nothing but poll. */
  long longest(long now) {
    long longest = 0;
    for (Thread thread : threads()) {
      Wait wait = of(thread, now);
      longest = wait == null ? longest : Math.max(longest, now - wait.since);
    }
    return longest;
  }

  @Override
  public void entering(String call) {
    Loop loop = loops.get(Thread.currentThread());
    if (call.startsWith("test")
        || (call.startsWith("i") && call.endsWith("Probe"))
        || call.equals("getStatus")) {
      if (loop == null) {
        loop = new Loop();
        loops.put(Thread.currentThread(), loop);
      }
      long cpu = CpuClock.nanos();
      loop.enter(System.nanoTime(), cpu);
    } else if (loop != null) {
      loop.otherCalls = true;
    }
  }

  @Override
  public void testing(@Nullable RefCounted owner, int peer, int tag) {
    Loop loop = loops.get(Thread.currentThread());
    if (loop != null) {
      loop.wait.owner = owner;
      loop.wait.peer = peer;
      loop.wait.tag = tag;
    }
  }

  @Override
  public void left() {
    Loop loop = loops.get(Thread.currentThread());
    if (loop != null && loop.inPoll) {
      long before = CpuClock.nanos();
      long cpu = CpuClock.nanos();
      loop.leave(System.nanoTime(), before, cpu);
    }
  }
}
