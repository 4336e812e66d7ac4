package report;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How far apart the two cores were in a launch. A virtual machine's may share a cache for some
 * seconds and then not, which changes times by more than the libraries differ.
 */
enum Distance {
  NEAR,
  FAR,
  /** Either, or both in turn. */
  ANY;

  /** From this many times the shortest cache-line transfer on, the cores are far apart. */
  private static final double FACTOR = 2.5;

  /** Returns the first distance at which every contender has one of a cell's samples. */
  static Distance commonTo(List<Sample> samples, double shortestLine) {
    long contenders = samples.stream().map(Sample::contender).distinct().count();
    for (Distance distance : List.of(NEAR, FAR)) {
      if (distance.bestOf(samples, shortestLine).size() == contenders) {
        return distance;
      }
    }
    return ANY;
  }

  /** Returns each contender's best time at this distance. */
  Map<String, Double> bestOf(List<Sample> samples, double shortestLine) {
    Map<String, Double> best = new HashMap<>();
    for (Sample sample : samples) {
      boolean farBefore = sample.lineBefore() > FACTOR * shortestLine;
      boolean farAfter = sample.lineAfter() > FACTOR * shortestLine;
      if (this == ANY || (farBefore == farAfter && farAfter == (this == FAR))) {
        best.merge(sample.contender(), sample.micros(), Math::min);
      }
    }
    return best;
  }
}
