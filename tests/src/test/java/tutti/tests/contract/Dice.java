package tutti.tests.contract;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;

/** Choices that follow from a seed, so that ranks can agree without communicating. */
final class Dice {
  /** Prime, so that no misplaced chunk of a long message can hold the right bytes. */
  private static final int NOISE_BYTES = 262_147;

  private static final byte[] NOISE = new byte[NOISE_BYTES];
  private static final byte[] BITS = new byte[NOISE_BYTES];

  static {
    new SplittableRandom(NOISE_BYTES).nextBytes(NOISE);
    for (int i = 0; i < NOISE_BYTES; i++) {
      BITS[i] = (byte) (NOISE[i] & 1);
    }
  }

  private final long seed;
  private final SplittableRandom random;

  Dice(long seed) {
    this.seed = seed;
    random = new SplittableRandom(seed);
  }

  /** Returns dice that depend on this one's seed and the key, and not on what has been thrown. */
  Dice fork(long key) {
    return new Dice(new SplittableRandom(seed).nextLong() + key);
  }

  Dice fork(String key) {
    return fork(key.hashCode());
  }

  long bits() {
    return random.nextLong();
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  boolean oneIn(int odds) {
    return below(odds) == 0;
  }

  <T> T pick(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  <T> T pick(T[] choices) {
    return choices[below(choices.length)];
  }

  /** Returns 0 to {@code count - 1} in some order. */
  List<Integer> permutation(int count) {
    List<Integer> order = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      order.add(i);
      Collections.swap(order, i, below(i + 1));
    }
    return order;
  }

  /** Returns arbitrary bytes that an array of the scalar can hold. */
  byte[] noise(Scalar scalar, int length) {
    byte[] source = scalar == Scalar.BOOLEAN ? BITS : NOISE;
    byte[] bytes = new byte[length];
    for (int at = 0, from = below(NOISE_BYTES); at < length; from = 0) {
      int run = Math.min(length - at, NOISE_BYTES - from);
      System.arraycopy(source, from, bytes, at, run);
      at += run;
    }
    return bytes;
  }
}
