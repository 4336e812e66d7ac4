package tutti;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.util.Arrays;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** The conversions of scalars against those of arrays, which UnaryKernelTest checks. */
public class HalfTest {
  private static final int HALVES = 1 << 16;

  @DataProvider
  public Object[] formats() {
    return Half.values();
  }

  @Test
  public void knownValues() {
    float[] values = {1, -2, -0f, 0.1f, 65_519, 65_520, 0x1p-24f, 0x1p-25f, Float.NaN};
    assertEquals(
        Half.FLOAT16.fromFloats(values),
        shorts(0x3c00, 0xc000, 0x8000, 0x2e66, 0x7bff, 0x7c00, 1, 0, 0x7e00));
    assertEquals(
        Half.BFLOAT16.fromFloats(values),
        shorts(0x3f80, 0xc000, 0x8000, 0x3dcd, 0x4780, 0x4780, 0x3380, 0x3300, 0x7fc0));
  }

  private static short[] shorts(int... bits) {
    short[] shorts = new short[bits.length];
    for (int i = 0; i < bits.length; i++) {
      shorts[i] = (short) bits[i];
    }
    return shorts;
  }

  @Test(dataProvider = "formats")
  public void everyHalfWidensAlike(Half format) {
    short[] halves = new short[HALVES];
    for (int i = 0; i < HALVES; i++) {
      halves[i] = (short) i;
    }
    float[] floats = format.toFloats(halves);
    for (int i = 0; i < HALVES; i++) {
      assertEquals(
          Float.floatToRawIntBits(format.toFloat(halves[i])), Float.floatToRawIntBits(floats[i]));
    }
  }

  @Test(dataProvider = "formats")
  public void floatsAtAndBesideEveryTieRoundAlike(Half format) {
    for (int first = -1; first <= 1; first++) {
      assertRoundAlike(format, first, 1 << 12, new float[1 << 20]);
    }
  }

  @Test(dataProvider = "formats", groups = "full")
  public void everyFloatRoundsAlike(Half format) {
    float[] floats = new float[HALVES];
    for (int high = 0; high < HALVES; high++) {
      assertRoundAlike(format, high << 16, 1, floats);
    }
  }

  private static void assertRoundAlike(Half format, int first, int step, float[] floats) {
    short[] scalars = new short[floats.length];
    for (int i = 0; i < floats.length; i++) {
      floats[i] = Float.intBitsToFloat(first + i * step);
      scalars[i] = format.fromFloat(floats[i]);
    }
    assertEquals(Arrays.mismatch(scalars, format.fromFloats(floats)), -1, "from " + first);
  }

  @Test
  public void arraysOfUnequalLengthAreRefused() {
    String message =
        expectThrows(
                IllegalArgumentException.class,
                () -> Half.FLOAT16.toFloatsInto(new short[3], new float[2]))
            .getMessage();
    assertTrue(message.matches("Half.toFloatsInto.*have 3 and 2 elements; pass.*"), message);
  }
}
