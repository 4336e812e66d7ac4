package tutti.tests.behaviour;

import static org.testng.Assert.fail;

import java.nio.IntBuffer;
import java.util.Arrays;
import mpi.MPI;

/** The three kinds of container that a program can pass, holding ints. */
enum Ints {
  ARRAY,
  HEAP,
  DIRECT;

  /** The value of an element that no call should write. */
  static final int GAP = -7;

  /** Returns a container of this kind with a copy of the values. */
  Object of(int... values) {
    return switch (this) {
      case ARRAY -> values.clone();
      case HEAP -> IntBuffer.wrap(values.clone());
      case DIRECT -> direct(values);
    };
  }

  static IntBuffer direct(int... values) {
    return MPI.newIntBuffer(values.length).put(0, values);
  }

  static int[] ramp(int count, int first) {
    int[] values = new int[count];
    Arrays.setAll(values, i -> first + i);
    return values;
  }

  static int[] filled(int count, int value) {
    int[] values = new int[count];
    Arrays.fill(values, value);
    return values;
  }

  static int[] blank(int count) {
    return filled(count, GAP);
  }

  /** Returns the values followed by gaps, up to a length. */
  static int[] padded(int[] values, int length) {
    int[] all = blank(length);
    System.arraycopy(values, 0, all, 0, values.length);
    return all;
  }

  /** Returns all that a container holds, whatever its position and limit. */
  static int[] in(Object container) {
    if (container instanceof IntBuffer buffer) {
      int[] values = new int[buffer.capacity()];
      buffer.duplicate().clear().get(values);
      return values;
    }
    return (int[]) container;
  }

  static void assertInts(Object container, int... expected) {
    int[] actual = in(container);
    int at = Arrays.mismatch(actual, expected);
    if (at >= 0) {
      fail(
          String.format(
              "%s differs at index %d: expected %s but found %s",
              container.getClass().getSimpleName(), at, around(expected, at), around(actual, at)));
    }
  }

  private static String around(int[] values, int at) {
    int[] near = Arrays.copyOfRange(values, Math.max(0, at - 8), Math.min(values.length, at + 8));
    return Arrays.toString(near) + " of " + values.length;
  }
}
