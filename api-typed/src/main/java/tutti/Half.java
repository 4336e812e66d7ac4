package tutti;

import tutti.internal.Failure;
import tutti.internal.datatype.Element;
import tutti.internal.reduce.UnaryKernel;

/**
 * The 16-bit floating-point formats, whose bits a {@code short} holds. {@link Slice#of(Object,
 * Half)} tells a call that memory holds one. In package {@code mpi} they are {@code MPI.FLOAT16}
 * and {@code MPI.BFLOAT16}.
 *
 * <p>The conversions need no running job, and round as reductions do: to the nearest value, with
 * ties to even. They keep subnormals and the sign of zero, and make every NaN the format's quiet,
 * positive one. Those of arrays are vectorised.
 */
public enum Half {
  /** IEEE 754's binary16, with 11 significant bits. From 65,520 on, a number becomes infinite. */
  FLOAT16(Element.FLOAT16),
  /** The upper half of a {@code float}: its range, with 8 significant bits. */
  BFLOAT16(Element.BFLOAT16);

  private final Element element;

  Half(Element element) {
    this.element = element;
  }

  /** Returns the bits of the nearest number in this format. */
  public short fromFloat(float value) {
    int bits = Float.floatToIntBits(value);
    if (this == BFLOAT16) {
      return (short) roundOff(bits, 16);
    }
    int sign = (bits >>> 16) & 0x8000;
    float magnitude = Math.abs(value);
    if (magnitude < 0x1p-14f) {
      return (short) (sign | (int) Math.rint(magnitude * 0x1p24f));
    } else if (magnitude < 0x1p16f) {
      // The exponents' biases differ by 112.
      return (short) (sign | roundOff((bits & Integer.MAX_VALUE) - (112 << 23), 13));
    }
    return (short) (Float.isNaN(value) ? 0x7e00 : sign | 0x7c00);
  }

  /** Drops the lowest bits, and rounds to nearest even. */
  private static int roundOff(int bits, int dropped) {
    return (bits + (1 << (dropped - 1)) - 1 + ((bits >>> dropped) & 1)) >>> dropped;
  }

  /** Returns the number that some bits stand for, exactly. */
  public float toFloat(short bits) {
    int magnitude = bits & 0x7fff;
    if (magnitude > (this == BFLOAT16 ? 0x7f80 : 0x7c00)) {
      return Float.NaN;
    } else if (this == BFLOAT16) {
      return Float.intBitsToFloat(bits << 16);
    }
    float value =
        magnitude == 0x7c00
            ? Float.POSITIVE_INFINITY
            : Float.intBitsToFloat(magnitude << 13) * 0x1p112f;
    return bits < 0 ? -value : value;
  }

  /** Does as {@link #fromFloat} for each element, into a new array. */
  public short[] fromFloats(float[] values) {
    short[] bits = new short[values.length];
    convert("Half.fromFloats", values, Element.FLOAT, bits, element);
    return bits;
  }

  /** Does as {@link #fromFloats} into an array of the same length. */
  public void fromFloatsInto(float[] values, short[] bits) {
    convert("Half.fromFloatsInto", values, Element.FLOAT, bits, element);
  }

  /** Does as {@link #toFloat} for each element, into a new array. */
  public float[] toFloats(short[] bits) {
    float[] values = new float[bits.length];
    convert("Half.toFloats", bits, element, values, Element.FLOAT);
    return values;
  }

  /** Does as {@link #toFloats} into an array of the same length. */
  public void toFloatsInto(short[] bits, float[] values) {
    convert("Half.toFloatsInto", bits, element, values, Element.FLOAT);
  }

  private static void convert(String call, Object from, Element held, Object to, Element wanted) {
    int count = Data.count(Data.of(call, from));
    if (Data.count(Data.of(call, to)) != count) {
      throw Errors.argument(
          call,
          "the arrays have %s and %s elements; pass two of one length"
              .formatted(count, Data.count(to)));
    }
    try {
      UnaryKernel.of(held, wanted).convert(from, to, count);
    } catch (Failure failure) {
      throw Errors.of(call, failure);
    }
  }
}
