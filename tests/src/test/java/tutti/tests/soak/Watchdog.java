package tutti.tests.soak;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Knows what each thread is doing, and ends the rank with a report when it fails or hangs. */
final class Watchdog {
  /** The first rank to end takes the job with it, and the others' stacks are wanted too. */
  private static final Duration GRACE = Duration.ofSeconds(2);

  private static final long MILLIS_BETWEEN_LOOKS = 250;

  private final long seed;
  private final int rank;
  private final Map<Thread, Object> doing = new ConcurrentHashMap<>();
  private volatile long lastSign = System.nanoTime();
  private volatile int epoch;

  private Watchdog(long seed, int rank) {
    this.seed = seed;
    this.rank = rank;
  }

  static Watchdog start(long seed, int rank, Duration patience) {
    Watchdog watchdog = new Watchdog(seed, rank);
    Thread thread = new Thread(() -> watchdog.watch(patience), "watchdog");
    thread.setDaemon(true);
    thread.start();
    return watchdog;
  }

  void enter(int newEpoch) {
    epoch = newEpoch;
    begin("waiting for the workers");
  }

  /** Gives a sign of life. One stuck thread holds up its epoch, and so silences all the others. */
  void begin(Object activity) {
    doing.put(Thread.currentThread(), activity);
    lastSign = System.nanoTime();
  }

  void fail(Throwable cause) {
    StringWriter trace = new StringWriter();
    cause.printStackTrace(new PrintWriter(trace));
    System.err.print(
        heading("FAILED") + ", at " + doing.get(Thread.currentThread()) + "\n" + trace);
    Runtime.getRuntime().halt(1);
  }

  private void watch(Duration patience) {
    try {
      while (System.nanoTime() - lastSign < patience.toNanos()) {
        Thread.sleep(MILLIS_BETWEEN_LOOKS);
      }
      System.err.print(heading("HANG") + ", for " + patience.toSeconds() + " s\n" + stacks());
      Thread.sleep(GRACE.toMillis());
    } catch (InterruptedException e) {
      fail(e);
    }
    Runtime.getRuntime().halt(1);
  }

  private String stacks() {
    StringBuilder text = new StringBuilder();
    Thread.getAllStackTraces()
        .forEach(
            (thread, frames) -> {
              Object activity = doing.getOrDefault(thread, thread.getState());
              text.append("rank %d, thread %s: %s\n".formatted(rank, thread.getName(), activity));
              for (StackTraceElement frame : frames) {
                text.append("\tat ").append(frame).append('\n');
              }
            });
    return text.toString();
  }

  private String heading(String verdict) {
    return "soak: " + verdict + " on rank " + rank + " with --seed " + seed + " in epoch " + epoch;
  }
}
