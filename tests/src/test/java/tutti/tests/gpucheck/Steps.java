package tutti.tests.gpucheck;

import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs steps within a total time, and prints how each one ended. */
final class Steps {
  /** A step that hangs leaves most of the time to the others. */
  private static final Duration LONGEST_STEP = Duration.ofSeconds(75);

  private final long start = System.nanoTime();
  private final Duration total;
  private final PrintStream out;
  private final List<String> failed = new ArrayList<>();
  private int passed;

  Steps(Duration total, PrintStream out) {
    this.out = out;
    this.total = total;
  }

  Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - start);
  }

  /** Returns the time-out for a job that starts now. */
  Duration limit() {
    return Collections.min(List.of(LONGEST_STEP, total.minus(elapsed())));
  }

  /** Returns what a step gives, or null if it fails or no time is left for it. */
  <T> T run(String name, Supplier<T> step, Function<T, String> remark) {
    if (limit().toSeconds() < 1) {
      failed.add(name);
      print("FAILED", name, Duration.ZERO, "not run: the time is up");
      return null;
    }
    Duration before = elapsed();
    try {
      T outcome = step.get();
      print("ok", name, elapsed().minus(before), remark.apply(outcome));
      passed++;
      return outcome;
    } catch (AssertionError | RuntimeException failure) {
      failed.add(name);
      print("FAILED", name, elapsed().minus(before), "");
      out.print(failure.toString().indent(8));
      return null;
    }
  }

  private void print(String state, String name, Duration time, String remark) {
    out.println(
        "%-7s %-36s %3d s  %s".formatted(state, name, time.toSeconds(), remark).stripTrailing());
  }

  boolean allPassed() {
    return failed.isEmpty();
  }

  /** Only a run that left no gaps has passed. */
  String verdict(List<String> gaps) {
    String steps = (passed + failed.size()) + " steps in " + elapsed().toSeconds() + " s";
    String unchecked = String.join("; ", gaps);
    if (!allPassed()) {
      return "FAILED "
          + failed.size()
          + " of "
          + steps
          + ": "
          + String.join(", ", failed)
          + (gaps.isEmpty() ? "" : ". Also, " + unchecked);
    }
    return gaps.isEmpty()
        ? "PASSED all " + steps
        : "INCOMPLETE: none of " + steps + " failed, but " + unchecked;
  }
}
