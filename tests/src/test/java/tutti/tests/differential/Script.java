package tutti.tests.differential;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/**
 * Scenarios being written, and the dice for them. Each rank has its own lines. A line is a verb and
 * integers, in which a list follows its length. A scenario numbers its types and groups in the
 * order in which it makes them.
 */
final class Script {
  final int ranks;
  final List<List<String>> lines = new ArrayList<>();

  /** The files that must exist beforehand, by name. */
  final Map<String, byte[]> files = new HashMap<>();

  private final Random random;
  private int scenarios;

  Script(int ranks, long seed) {
    this.ranks = ranks;
    random = new Random(seed);
    IntStream.range(0, ranks).forEach(rank -> lines.add(new ArrayList<>()));
  }

  /** Starts a scenario and returns its number. */
  int begin() {
    all("scenario", scenarios);
    return scenarios++;
  }

  void all(String verb, Object... arguments) {
    IntStream.range(0, ranks).forEach(rank -> on(rank, verb, arguments));
  }

  void on(int rank, String verb, Object... arguments) {
    StringBuilder line = new StringBuilder(verb);
    for (Object argument : arguments) {
      if (argument instanceof int[] list) {
        line.append(' ').append(list.length);
        IntStream.of(list).forEach(value -> line.append(' ').append(value));
      } else {
        line.append(' ').append(argument instanceof Boolean flag ? (flag ? "1" : "0") : argument);
      }
    }
    lines.get(rank).add(line.toString());
  }

  /** Both ends are included. */
  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  boolean oneIn(int n) {
    return random.nextInt(n) == 0;
  }

  int[] list(int length, IntSupplier entry) {
    return IntStream.generate(entry).limit(length).toArray();
  }

  <T> List<T> shuffled(List<T> items) {
    List<T> copy = new ArrayList<>(items);
    Collections.shuffle(copy, random);
    return copy;
  }

  byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
