package tutti.internal.reduce;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import tutti.internal.datatype.Element;

/** What the kernels should compute, in plain Java, and operands that reach the awkward cases. */
final class JavaReduction {
  private static final double[] SPECIAL = {
    0.0,
    -0.0,
    1,
    -1,
    Double.NaN,
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY,
    Double.MIN_VALUE,
    Float.MIN_VALUE,
    Double.MAX_VALUE,
    Float.MAX_VALUE,
    65_504,
    0x1p-14
  };

  private final Operator op;
  private final Element element;

  /** The type of each number, apart from a pair's index. */
  private final Element value;

  private final boolean floating;
  private final HalfFormat half;

  JavaReduction(Operator op, Element element) {
    this.op = op;
    this.element = element;
    value =
        switch (element) {
          case INT2 -> Element.INT;
          case SHORT_INT -> Element.SHORT;
          case LONG_INT -> Element.LONG;
          case FLOAT_INT, FLOAT_COMPLEX -> Element.FLOAT;
          case DOUBLE_INT, DOUBLE_COMPLEX -> Element.DOUBLE;
          default -> element;
        };
    half = HalfFormat.of(element);
    floating = value == Element.FLOAT || value == Element.DOUBLE || half != null;
  }

  private boolean complex() {
    return element == Element.FLOAT_COMPLEX || element == Element.DOUBLE_COMPLEX;
  }

  private boolean pair() {
    return value != element && !complex();
  }

  boolean valid() {
    return element != Element.PACKED
        && switch (op) {
          case SUM, PROD -> !pair();
          case AVG -> floating && !pair();
          case MAX, MIN -> value == element;
          case MINLOC, MAXLOC -> pair();
          case REPLACE, NO_OP -> false;
          default -> value == element && !floating;
        };
  }

  byte[] operand(Random random, int count) {
    byte[] bytes = new byte[count * element.bytes()];
    ByteBuffer out = view(bytes);
    while (out.hasRemaining()) {
      int kind = random.nextInt(4);
      if (value == Element.BOOLEAN) {
        putInteger(out, kind & 1);
      } else if (kind == 0) {
        putInteger(out, random.nextLong());
      } else if (kind == 1) {
        // With floating types these are NaNs with payloads, and the least of the subnormals.
        putInteger(out, random.nextInt(-2, 3));
      } else if (floating) {
        putReal(out, kind == 2 ? SPECIAL[random.nextInt(SPECIAL.length)] : random.nextGaussian());
      } else {
        putInteger(out, kind == 2 ? 0 : 1L << random.nextInt(8 * value.bytes()));
      }
      if (pair()) {
        out.putInt(random.nextInt(-1, 2) * Integer.MAX_VALUE);
      }
    }
    return bytes;
  }

  byte[] apply(byte[] left, byte[] right) {
    ByteBuffer a = view(left);
    ByteBuffer b = view(right);
    byte[] bytes = new byte[left.length];
    ByteBuffer out = view(bytes);
    while (out.hasRemaining()) {
      if (pair()) {
        int at = out.position();
        int end = at + value.bytes();
        int order = rankPairs(a, b);
        order = order != 0 ? order : Arrays.compareUnsigned(left, at, end, right, at, end);
        out.put(order < 0 ? left : right, at, element.bytes());
      } else if (complex() && op == Operator.PROD) {
        multiply(real(a), real(a), real(b), real(b), out);
      } else if (floating) {
        putReal(out, combine(real(a), real(b)));
      } else {
        long result = combine(integer(a), integer(b));
        putInteger(out, value == Element.BOOLEAN ? Math.min(result, 1) : result);
      }
    }
    return bytes;
  }

  byte[] divide(byte[] sums, int divisor) {
    ByteBuffer in = view(sums);
    byte[] bytes = new byte[sums.length];
    ByteBuffer out = view(bytes);
    while (out.hasRemaining()) {
      putReal(out, real(in) / divisor);
    }
    return bytes;
  }

  private long combine(long a, long b) {
    return switch (op) {
      case MAX -> Math.max(a, b);
      case MIN -> Math.min(a, b);
      case SUM -> a + b;
      case PROD -> a * b;
      case LAND -> a != 0 && b != 0 ? 1 : 0;
      case LOR -> a != 0 || b != 0 ? 1 : 0;
      case LXOR -> (a != 0) != (b != 0) ? 1 : 0;
      case BAND -> a & b;
      case BOR -> a | b;
      case BXOR -> a ^ b;
      default -> throw new AssertionError(op);
    };
  }

  /** A double is wide enough that rounding its result to float gives the float result. */
  private double combine(double a, double b) {
    return switch (op) {
      case MAX -> Math.max(a, b);
      case MIN -> Math.min(a, b);
      case SUM, AVG -> a + b;
      case PROD -> a * b;
      default -> throw new AssertionError(op);
    };
  }

  private void multiply(double a, double ai, double b, double bi, ByteBuffer out) {
    putReal(out, round(a * b) - round(ai * bi));
    putReal(out, round(a * bi) + round(ai * b));
  }

  private double round(double x) {
    return value == Element.FLOAT ? (float) x : x;
  }

  /** Returns a negative number if the first pair wins, and 0 for a tie in value and index. */
  private int rankPairs(ByteBuffer a, ByteBuffer b) {
    int sign = op == Operator.MINLOC ? 1 : -1;
    // Double.compare puts NaN last; adding 0.0 makes the zeros equal.
    int order =
        floating
            ? Double.compare(-sign * real(b) + 0.0, -sign * real(a) + 0.0)
            : sign * Long.compare(integer(a), integer(b));
    int indexOrder = Integer.compare(a.getInt(), b.getInt());
    return order != 0 ? order : indexOrder;
  }

  private double real(ByteBuffer in) {
    if (half != null) {
      return half.value(in.getShort());
    }
    return value == Element.FLOAT ? in.getFloat() : in.getDouble();
  }

  private long integer(ByteBuffer in) {
    return switch (value) {
      case CHAR -> in.getChar();
      case SHORT -> in.getShort();
      case INT -> in.getInt();
      case LONG -> in.getLong();
      default -> Byte.toUnsignedInt(in.get());
    };
  }

  private void putReal(ByteBuffer out, double x) {
    if (half != null) {
      out.putShort(half.round(x));
      return;
    }
    putInteger(
        out, value == Element.FLOAT ? Float.floatToIntBits((float) x) : Double.doubleToLongBits(x));
  }

  private void putInteger(ByteBuffer out, long x) {
    switch (value.bytes()) {
      case 1 -> out.put((byte) x);
      case 2 -> out.putShort((short) x);
      case 4 -> out.putInt((int) x);
      default -> out.putLong(x);
    }
  }

  private static ByteBuffer view(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
  }
}
