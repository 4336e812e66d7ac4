package tutti.internal.gpu.backend;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;
import tutti.internal.datatype.Element;
import tutti.internal.reduce.Kernel;
import tutti.internal.reduce.Operator;

/** Checks that a device rounds as the host does: in divisions, and on every 16-bit number. */
final class RoundingChecks {
  private static final int HALVES = 1 << 16;

  /** How many right operands each left one meets. */
  private static final int PARTNERS = 16;

  private final DeviceFixture fixture;
  private final Element element;
  private final Random random = new Random(1);

  /** Takes a floating-point or complex type. */
  RoundingChecks(DeviceFixture fixture, Element element) {
    this.fixture = fixture;
    this.element = element;
  }

  /** Returns every 16-bit pattern in turn, or random bits for a wider type. */
  private byte[] values(int bytes) {
    byte[] values = new byte[bytes];
    random.nextBytes(values);
    ByteBuffer view = ByteBuffer.wrap(values).order(ByteOrder.nativeOrder());
    for (int i = 0; element.bytes() == Short.BYTES && i < bytes / 2; i++) {
      view.putShort((short) i);
    }
    return values;
  }

  void divisions() {
    Kernel host = Kernel.of(Operator.AVG, element);
    // Each has an offset, a count and a divisor. The first two meet every 16-bit number.
    int[][] cases = {{0, HALVES + 1, 3}, {2, HALVES, 65_535}, {16, 1025, 2}, {5, 9, 7}, {0, 0, 2}};
    for (int[] each : cases) {
      int bytes = each[1] * element.bytes();
      byte[] image = values(bytes + 64);
      long handle = fixture.put(image);
      fixture.stream.divide(element, handle, each[0], bytes, each[2]);
      host.divide(image, each[0], bytes, each[2]);
      fixture.expectAndFree(handle, image, each[1] + " x " + element + " divided by " + each[2]);
    }
  }

  /** Combines every 16-bit number with itself, its negation, both zeros, and random others. */
  void everyHalf(Operator operator) {
    int bytes = 2 * HALVES * PARTNERS;
    byte[] image = values(2 * bytes);
    ByteBuffer right = ByteBuffer.wrap(image, bytes, bytes).order(ByteOrder.nativeOrder());
    for (int i = 0; right.hasRemaining(); i++) {
      int round = i / HALVES;
      right.putShort((short) (round < 4 ? (round < 2 ? i : 0) ^ (round << 15) : random.nextInt()));
    }
    long handle = fixture.put(image);
    long[] places = {handle, 0, handle, bytes};
    fixture.stream.reduce(operator, element, places, 2, handle, 0, bytes);
    Kernel.of(operator, element).reduce(image, 0, image, bytes, image, 0, bytes);
    fixture.expectAndFree(handle, image, operator + " of every " + element);
  }
}
