package tutti.internal.base.reducescatter;

import tutti.spi.Call;

/** Measures the input of a reduce-scatter, whose blocks follow each other without gaps. */
final class Blocks {
  private Blocks() {}

  /** Returns the offset of a rank's block, or the input's length past the last rank. */
  static long offset(Call call, int rank) {
    return rank < call.size()
        ? call.input(rank) - call.input()
        : offset(call, rank - 1) + call.inputBytes(rank - 1);
  }

  static long longest(Call call) {
    long longest = 0;
    for (int rank = 0; rank < call.size(); rank++) {
      longest = Math.max(longest, call.inputBytes(rank));
    }
    return longest;
  }
}
