package tutti.internal.reduce;

import static org.testng.Assert.assertEquals;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.internal.datatype.Element;
import tutti.internal.jni.NativeLibrary;
import tutti.internal.memory.Memory;

/** Conversions and divisions, at every CPU level of this machine, against their definitions. */
public class UnaryKernelTest {
  private static final int HALVES = 1 << 16;
  private static final int[] DIVISORS = {2, 3, 7, 10, 1000};

  @DataProvider
  public Object[] levels() {
    NativeLibrary.loadCore();
    return IntStream.rangeClosed(0, Kernel.bestLevel()).boxed().toArray();
  }

  @DataProvider
  public Object[][] formats() {
    return Stream.of(levels())
        .flatMap(
            level ->
                Stream.of(HalfFormat.FLOAT16, HalfFormat.BFLOAT16)
                    .map(format -> new Object[] {level, format}))
        .toArray(Object[][]::new);
  }

  private static short[] everyHalf() {
    short[] all = new short[HALVES];
    for (int i = 0; i < HALVES; i++) {
      all[i] = (short) i;
    }
    return all;
  }

  @Test(dataProvider = "formats")
  public void everyHalfWidensExactly(int level, HalfFormat format) {
    int[] floats = new int[HALVES];
    new UnaryKernel(level, format.element, Element.FLOAT).convert(everyHalf(), floats, HALVES);
    for (int i = 0; i < HALVES; i++) {
      assertEquals(floats[i], Float.floatToIntBits((float) format.value((short) i)), "bits " + i);
    }
  }

  /** Every tie of either format has 12 low bits that are zero. */
  @Test(dataProvider = "formats")
  public void floatsAtAndBesideEveryTieRoundToNearestEven(int level, HalfFormat format) {
    int[] floats = new int[3 << 20];
    Arrays.setAll(floats, i -> ((i / 3) << 12) + i % 3 - 1);
    short[] expected = new short[floats.length];
    for (int i = 0; i < floats.length; i++) {
      expected[i] = format.round(Float.intBitsToFloat(floats[i]));
    }
    short[] halves = new short[floats.length];
    new UnaryKernel(level, Element.FLOAT, format.element).convert(floats, halves, floats.length);
    assertEquals(Arrays.mismatch(halves, expected), -1);
  }

  @Test(dataProvider = "formats", groups = "full")
  public void everyFloatRoundsToNearestEven(int level, HalfFormat format) {
    UnaryKernel kernel = new UnaryKernel(level, Element.FLOAT, format.element);
    int[] floats = new int[HALVES];
    short[] halves = new short[HALVES];
    short[] expected = new short[HALVES];
    for (int high = 0; high < HALVES; high++) {
      int first = high << 16;
      for (int i = 0; i < HALVES; i++) {
        floats[i] = first + i;
      }
      round(format, floats, expected, 0, HALVES - 1);
      kernel.convert(floats, halves, HALVES);
      assertEquals(Arrays.mismatch(halves, expected), -1, "from " + Integer.toHexString(first));
    }
  }

  /** Rounding is monotonic, so a range whose ends round alike needs no closer look. */
  private static void round(HalfFormat format, int[] floats, short[] to, int first, int last) {
    short bits = format.round(Float.intBitsToFloat(floats[first]));
    if (bits == format.round(Float.intBitsToFloat(floats[last]))) {
      Arrays.fill(to, first, last + 1, bits);
    } else {
      round(format, floats, to, first, (first + last) / 2);
      round(format, floats, to, (first + last) / 2 + 1, last);
    }
  }

  @Test(dataProvider = "formats")
  public void everyHalfDividesToTheNearest(int level, HalfFormat format) {
    UnaryKernel kernel = new UnaryKernel(level, format.element, format.element);
    for (int divisor : DIVISORS) {
      short[] halves = everyHalf();
      short[] expected = new short[HALVES];
      for (int i = 0; i < HALVES; i++) {
        expected[i] = format.round(format.value(halves[i]) / divisor);
      }
      kernel.divide(halves, 0, 2 * HALVES, divisor);
      assertEquals(Arrays.mismatch(halves, expected), -1, "by " + divisor);
    }
  }

  @Test(dataProvider = "levels")
  public void divisionsMatchJavaAtAnyLengthAndAlignment(int level) {
    Random random = new Random(level);
    for (Element real : List.of(Element.FLOAT16, Element.BFLOAT16, Element.FLOAT, Element.DOUBLE)) {
      JavaReduction java = new JavaReduction(Operator.AVG, real);
      for (int count : new int[] {0, 1, 3, 4, 9, 16, 31, 1001, Memory.PIN_LIMIT / 5}) {
        int divisor = DIVISORS[random.nextInt(DIVISORS.length)];
        int at = random.nextInt(64);
        byte[] sums = java.operand(random, count);
        byte[] memory = new byte[sums.length + 128];
        random.nextBytes(memory);
        byte[] expected = memory.clone();
        System.arraycopy(sums, 0, memory, at, sums.length);
        System.arraycopy(java.divide(sums, divisor), 0, expected, at, sums.length);
        new UnaryKernel(level, real, real).divide(memory, at, sums.length, divisor);
        assertEquals(Arrays.mismatch(memory, expected), -1, count + " x " + real + " at " + at);
      }
    }
  }
}
