package tutti.tests.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The verdict on a rank's memory. The first quarter of the samples is the warm-up. Growth is the
 * lowest sample of the last quarter less the lowest of the second: a leak raises the floor, whereas
 * a compilation or garbage that awaits its cleaner only makes peaks.
 */
final class Flatness {
  private static final int FEWEST_SAMPLES = 8;

  private final List<long[]> samples = new ArrayList<>();

  /** Adds a reading of each {@link Gauge}, in their order. */
  void add(long... sample) {
    samples.add(sample);
  }

  boolean hasEnough() {
    return samples.size() >= FEWEST_SAMPLES;
  }

  long growth(Gauge gauge) {
    int quarter = samples.size() / 4;
    return lowest(gauge, samples.size() - quarter, quarter) - lowest(gauge, quarter, quarter);
  }

  void check() {
    String grown =
        Stream.of(Gauge.values())
            .filter(gauge -> !gauge.allows(growth(gauge)))
            .map(gauge -> gauge.describeGrowth(growth(gauge)))
            .collect(Collectors.joining(", "));
    if (!grown.isEmpty()) {
      throw new AssertionError("memory is not flat: it grew by " + grown);
    }
  }

  String latest() {
    return Stream.of(Gauge.values())
        .map(gauge -> gauge.describe(lowest(gauge, samples.size() - 1, 1)))
        .collect(Collectors.joining(", "));
  }

  @SuppressWarnings("EnumOrdinal") // A sample is in the order of the gauges.
  private long lowest(Gauge gauge, int from, int count) {
    return samples.subList(from, from + count).stream()
        .mapToLong(sample -> sample[gauge.ordinal()])
        .min()
        .orElseThrow();
  }
}
