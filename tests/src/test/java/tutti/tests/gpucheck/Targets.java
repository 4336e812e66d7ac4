package tutti.tests.gpucheck;

import java.util.Locale;
import java.util.SortedMap;

/** Sets times, in microseconds, against the targets. A null stands for a step that failed. */
record Targets(boolean onGpu) {
  static final String UNMEASURED = "unmeasured: ";

  private static final String FAILED = UNMEASURED + "its step failed";

  /** A copy moves its bytes twice, and a sum of two inputs three times. */
  String kernel(long bytes, SortedMap<Long, Double> byInputs) {
    if (byInputs == null) {
      return FAILED;
    }
    double copy = 2e-3 * bytes / byInputs.get(1L);
    double sum = 3e-3 * bytes / byInputs.get(2L);
    return describe(
        state(sum >= 0.85 * copy),
        "%.0f%% on %d MiB (%.1f against %.1f GB/s)",
        100 * sum / copy,
        bytes >> 20,
        sum,
        copy);
  }

  String allreduce(long bytes, SortedMap<Long, Double> tutti, SortedMap<Long, Double> byHand) {
    if (tutti == null || byHand == null) {
      return FAILED;
    }
    double own = tutti.get(bytes);
    double theirs = byHand.get(bytes);
    return describe(
        state(theirs >= 10 * own),
        "%.1fx on %d MiB (%.0f against %.0f us)",
        theirs / own,
        bytes >> 20,
        own,
        theirs);
  }

  /** The worst size counts. Ranks on one device take turns on it, which hides Tutti's share. */
  String nccl(SortedMap<Long, Double> tutti, SortedMap<Long, Double> fromC, int devices) {
    if (tutti == null || fromC == null) {
      return FAILED;
    }
    long worst = fromC.firstKey();
    for (long bytes : fromC.keySet()) {
      if (tutti.get(bytes) / fromC.get(bytes) > tutti.get(worst) / fromC.get(worst)) {
        worst = bytes;
      }
    }
    double own = tutti.get(worst);
    double theirs = fromC.get(worst);
    return describe(
        devices == 1 ? UNMEASURED + "the ranks shared one device: " : state(own <= 1.1 * theirs),
        "%+.0f%% at worst, on %d MiB (%.0f against %.0f us)",
        100 * (own / theirs - 1),
        worst >> 20,
        own,
        theirs);
  }

  private String state(boolean met) {
    return !onGpu ? UNMEASURED + "not a GPU's figure: " : met ? "met: " : "MISSED: ";
  }

  private static String describe(String state, String format, Object... figures) {
    return state + String.format(Locale.ROOT, format, figures);
  }
}
