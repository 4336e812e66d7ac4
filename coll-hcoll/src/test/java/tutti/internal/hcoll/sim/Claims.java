package tutti.internal.hcoll.sim;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The bytes that a round's transfers and nested collectives own until it ends. */
final class Claims {
  /** The simulator sets this bit in the input's positions, even where they name the output. */
  private static final long INPUT_ALIAS = 1L << 40;

  private final TreeMap<Long, Long> ends = new TreeMap<>();

  void requireFree(long position, long bytes) {
    long at = position & ~INPUT_ALIAS;
    Map.Entry<Long, Long> before = bytes == 0 ? null : ends.lowerEntry(at + bytes);
    if (before != null && before.getValue() > at) {
      throw new AssertionError("touches bytes that a transfer or nested collective still owns");
    }
  }

  void claim(Range range) {
    requireFree(range.at(), range.bytes());
    if (range.bytes() > 0) {
      long at = range.at() & ~INPUT_ALIAS;
      ends.put(at, at + range.bytes());
    }
  }

  /** Claims both sides of a call, which may overlap only as those of a call in place do. */
  void claim(Operands call) {
    Range own = call.inputFor(call.rank());
    Range result = call.outputFor(call.rank());
    boolean inPlace =
        (call.in().size() == 1 || call.out().size() == 1)
            && own.bytes() == result.bytes()
            && isSameByte(own.at(), result.at());
    List<Range> in = call.in();
    for (int block = 0; block < in.size(); block++) {
      if (!inPlace || (in.size() > 1 && block != call.rank())) {
        claim(in.get(block));
      }
    }
    call.out().forEach(this::claim);
  }

  static boolean isSameByte(long a, long b) {
    return (a & ~INPUT_ALIAS) == (b & ~INPUT_ALIAS);
  }

  void clear() {
    ends.clear();
  }
}
