package tutti.internal.reduce;

import java.util.Arrays;
import tutti.internal.datatype.Element;

/** A 16-bit format by its definition, which shares no method with the kernels. */
final class HalfFormat {
  static final HalfFormat FLOAT16 = new HalfFormat(Element.FLOAT16, 10, 15);
  static final HalfFormat BFLOAT16 = new HalfFormat(Element.BFLOAT16, 7, 127);

  final Element element;
  private final int fractionBits;
  private final int bias;
  private final int infinity;

  /** Entry i lies halfway between the numbers whose bits are i and i + 1. */
  private final double[] midpoints;

  private HalfFormat(Element element, int fractionBits, int bias) {
    this.element = element;
    this.fractionBits = fractionBits;
    this.bias = bias;
    infinity = (2 * bias + 1) << fractionBits;
    midpoints = new double[infinity];
    Arrays.setAll(midpoints, i -> (magnitude(i) + magnitude(i + 1)) / 2);
  }

  /** Returns null for a type that is neither. */
  static HalfFormat of(Element element) {
    return element == Element.FLOAT16 ? FLOAT16 : element == Element.BFLOAT16 ? BFLOAT16 : null;
  }

  private double magnitude(int bits) {
    int one = 1 << fractionBits;
    int exponent = bits / one;
    double significand = (double) (bits % one) / one + (exponent == 0 ? 0 : 1);
    return Math.scalb(significand, Math.max(1, exponent) - bias);
  }

  double value(short bits) {
    int rest = bits & 0x7fff;
    double value = rest == infinity ? Double.POSITIVE_INFINITY : magnitude(rest);
    return rest > infinity ? Double.NaN : bits < 0 ? -value : value;
  }

  short round(double value) {
    if (Double.isNaN(value)) {
      return (short) (infinity | (1 << (fractionBits - 1)));
    }
    int tie = Arrays.binarySearch(midpoints, Math.abs(value));
    int nearest = tie < 0 ? -tie - 1 : tie + tie % 2;
    return (short) (Math.copySign(1, value) < 0 ? nearest | 0x8000 : nearest);
  }

  @Override
  public String toString() {
    return element.name();
  }
}
