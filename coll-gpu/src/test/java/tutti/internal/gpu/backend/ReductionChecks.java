package tutti.internal.gpu.backend;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import tutti.internal.datatype.Element;
import tutti.internal.reduce.Kernel;
import tutti.internal.reduce.Operator;

/**
 * Checks that a device's reduction gives the host's bits. The operands lie in one allocation, all
 * of which is compared, so a stray write shows too.
 */
final class ReductionChecks {
  private static final int APART = -1;

  private static final long[] INTEGERS = {
    0,
    1,
    -1,
    2,
    0x7f,
    0x80,
    0x100,
    0x7fff,
    0x8000,
    1 << 16,
    Integer.MAX_VALUE,
    Integer.MIN_VALUE,
    1L << 32,
    Long.MAX_VALUE,
    Long.MIN_VALUE
  };

  /** Zero, one, the least and greatest subnormal, the greatest number, infinity, and four NaNs. */
  private static final long[] FLOATS = {
    0,
    0x3f800000,
    1,
    0x7fffff,
    0x7f7fffff,
    0x7f800000,
    0x7fc00000,
    0x7f800001,
    0x7fc00100,
    0x7fffffff
  };

  private static final long[] DOUBLES = {
    0,
    0x3ffL << 52,
    1,
    (1L << 52) - 1,
    (0x7ffL << 52) - 1,
    0x7ffL << 52,
    0x7ff8L << 48,
    (0x7ffL << 52) + 1,
    (0x7ff8L << 48) + 256,
    Long.MAX_VALUE
  };

  private static final int[] INDICES = {0, 1, -1, 1 << 16};

  private final DeviceFixture fixture;
  private final Operator operator;
  private final Element element;
  private final Kernel host;
  private final Random random = new Random(1);

  ReductionChecks(DeviceFixture fixture, Operator operator, Element element) {
    this.fixture = fixture;
    this.operator = operator;
    this.element = element;
    host = Kernel.of(operator, element);
  }

  /** Checks values, sizes, alignments, aliases and numbers of inputs. */
  void shapes() {
    // So many draws meet every pair of special values, on the wide path and off it.
    check(20_011, 2, APART, 0, 0);
    check(20_011, 2, APART, 1, 1);
    for (int count : new int[] {0, 1, 2, 3, 7, 8, 9, 15, 16, 17, 1025}) {
      check(count, 3, APART, 0, 0);
      check(count, 2, count % 2, count % 16, 4);
    }
    for (int skew : new int[] {1, 2, 4, 8}) {
      check(67, 4, APART, skew, 0);
      check(67, 4, APART, 0, skew);
    }
    for (int inputs = 2; inputs <= 20; inputs++) {
      check(131, inputs, APART, 0, 0);
      check(131, inputs, inputs - 1, 0, 0);
      check(131, inputs, random.nextInt(inputs), 3, 5);
    }
  }

  /** Checks a chain of launches whose partial results do not fit the stream's scratch. */
  void longChain() {
    check((int) (KernelStream.PARTIAL_BYTES / element.bytes()) + 5, 9, 8, 0, 0);
  }

  /** Operand i starts {@code skew + i * drift} bytes past a multiple of 16. */
  private void check(int count, int inputs, int alias, int skew, int drift) {
    int bytes = count * element.bytes();
    int pitch = (bytes + 63) / 16 * 16;
    byte[] image = new byte[pitch * (inputs + 1)];
    Arrays.fill(image, (byte) 0x5a);
    int[] starts = new int[inputs + 1];
    Arrays.setAll(starts, i -> i * pitch + 16 + (skew + i * drift) % 16);
    for (int i = 0; i < inputs; i++) {
      // Among many inputs, frequent special values would drown all else in NaN or zero.
      fill(ByteBuffer.wrap(image, starts[i], bytes), inputs == 2 ? 2 : 4 * inputs);
    }
    long handle = fixture.put(image);
    long[] places = new long[2 * inputs];
    Arrays.setAll(places, i -> i % 2 == 0 ? handle : starts[i / 2]);
    int to = starts[alias == APART ? inputs : alias];
    fixture.stream.reduce(operator, element, places, inputs, handle, to, bytes);
    Arrays.fill(places, 0);

    byte[] sum = Arrays.copyOfRange(image, starts[0], starts[0] + bytes);
    for (int i = 1; i < inputs; i++) {
      host.reduce(sum, 0, image, starts[i], sum, 0, bytes);
    }
    System.arraycopy(sum, 0, image, to, bytes);
    fixture.expectAndFree(
        handle,
        image,
        String.format(
            "%s of %d x %s, from %s to %d", operator, count, element, Arrays.toString(starts), to));
  }

  /** Fills with values of which one in {@code rarity} is special. */
  private void fill(ByteBuffer to, int rarity) {
    to.order(ByteOrder.nativeOrder());
    boolean pair = operator == Operator.MINLOC || operator == Operator.MAXLOC;
    boolean floats = element.name().startsWith("FLOAT") && element != Element.FLOAT16;
    boolean doubles = element.name().startsWith("DOUBLE");
    int valueBytes = floats ? 4 : doubles ? 8 : element.bytes() - (pair ? 4 : 0);
    while (to.hasRemaining()) {
      boolean special = random.nextInt(rarity) == 0;
      long bits;
      if (special && (floats || doubles)) {
        bits = pick(floats ? FLOATS : DOUBLES) | (long) random.nextInt(2) << (8 * valueBytes - 1);
      } else if (floats) {
        // Numbers of like size, whose sums and products round differently when fused or reordered.
        bits = Float.floatToRawIntBits((float) random.nextGaussian());
      } else if (doubles) {
        bits = Double.doubleToRawLongBits(random.nextDouble() * 4 - 2);
      } else {
        bits = special ? pick(INTEGERS) : random.nextLong();
      }
      if (element == Element.BOOLEAN) {
        bits &= 1;
      }
      for (int i = 0; i < valueBytes; i++) {
        to.put((byte) (bits >> (8 * i)));
      }
      if (pair) {
        to.putInt(INDICES[random.nextInt(INDICES.length)]);
      }
    }
  }

  private long pick(long[] values) {
    return values[random.nextInt(values.length)];
  }
}
