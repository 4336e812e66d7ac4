package tutti.internal.base.sim;

/** A reduction's operation on simulated bytes, each of which holds an odd {@code long}. */
public enum Operation {
  /** Commutes, and tells a missing or repeated operand. */
  COMMUTING {
    @Override
    long apply(long left, long right) {
      return left + right - 1;
    }
  },
  /**
   * Composes the maps x -> ax + b, with b above a: associative, and tells operands out of order.
   */
  ORDERED {
    @Override
    long apply(long left, long right) {
      int a = (int) left * (int) right;
      int b = (int) left * (int) (right >> 32) + (int) (left >> 32);
      return (long) b << 32 | Integer.toUnsignedLong(a);
    }
  },
  /**
   * Floating point at its worst: any change of order or grouping changes the result. There is no
   * one right answer, so the ranks' results are compared with each other.
   */
  ROUNDING {
    @Override
    long apply(long left, long right) {
      return scramble(scramble(left) + 3 * right);
    }
  };

  abstract long apply(long left, long right);

  /** Returns an odd hash. */
  static long scramble(long value) {
    long mixed = (value ^ value >>> 31) * 0x9E3779B97F4A7C15L + 0x632BE59BD9B4E019L;
    mixed = (mixed ^ mixed >>> 29) * 0xBF58476D1CE4E5B9L;
    return (mixed ^ mixed >>> 32) | 1;
  }
}
