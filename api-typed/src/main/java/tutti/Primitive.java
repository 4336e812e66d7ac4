package tutti;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tutti.internal.calls.TypeHandle;
import tutti.internal.datatype.Element;

/** Java's primitive types and the two of {@link Half}, and their MPI datatypes. */
@SuppressWarnings("ImmutableEnumChecker") // Boxes and predefined datatypes never change.
enum Primitive {
  DOUBLE(double.class, Element.DOUBLE, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY),
  FLOAT(float.class, Element.FLOAT, Float.NEGATIVE_INFINITY, Float.POSITIVE_INFINITY),
  LONG(long.class, Element.LONG, Long.MIN_VALUE, Long.MAX_VALUE),
  INT(int.class, Element.INT, Integer.MIN_VALUE, Integer.MAX_VALUE),
  SHORT(short.class, Element.SHORT, Short.MIN_VALUE, Short.MAX_VALUE),
  CHAR(char.class, Element.CHAR, Character.MIN_VALUE, Character.MAX_VALUE),
  BYTE(byte.class, Element.BYTE, Byte.MIN_VALUE, Byte.MAX_VALUE),
  BOOLEAN(boolean.class, Element.BOOLEAN, false, true),
  // These follow SHORT, which is what a class or a buffer of shorts holds.
  FLOAT16(short.class, Element.FLOAT16, (short) 0xfc00, (short) 0x7c00),
  BFLOAT16(short.class, Element.BFLOAT16, (short) 0xff80, (short) 0x7f80);

  static final Primitive[] ALL = values();

  final Class<?> type;
  final TypeHandle datatype;
  final int bytes;
  final Object least;
  final Object greatest;

  Primitive(Class<?> type, Element element, Object least, Object greatest) {
    this.type = type;
    this.least = least;
    this.greatest = greatest;
    datatype = TypeHandle.predefined(type, element, element);
    bytes = element.bytes();
  }

  /** Returns the elements of a primitive type, of its box, or of its arrays of any depth. */
  static @Nullable Primitive ofClass(Class<?> given) {
    Class<?> leaf = given;
    while (leaf.isArray()) {
      leaf = leaf.getComponentType();
    }
    for (Primitive each : ALL) {
      if (leaf == each.type || given == each.least.getClass()) {
        return each;
      }
    }
    return null;
  }

  static Primitive ofBuffer(Buffer buffer) {
    if (buffer instanceof DoubleBuffer) {
      return DOUBLE;
    } else if (buffer instanceof FloatBuffer) {
      return FLOAT;
    } else if (buffer instanceof LongBuffer) {
      return LONG;
    } else if (buffer instanceof IntBuffer) {
      return INT;
    } else if (buffer instanceof ShortBuffer) {
      return SHORT;
    }
    return buffer instanceof CharBuffer ? CHAR : BYTE;
  }

  Object newArray(int length) {
    return Array.newInstance(type, length);
  }

  Object box(int value) {
    return switch (this) {
      case DOUBLE -> (double) value;
      case FLOAT -> (float) value;
      case LONG -> (long) value;
      case INT -> value;
      case SHORT -> (short) value;
      case CHAR -> (char) value;
      case BYTE -> (byte) value;
      case BOOLEAN -> value != 0;
      case FLOAT16 -> Half.FLOAT16.fromFloat((float) value);
      case BFLOAT16 -> Half.BFLOAT16.fromFloat((float) value);
    };
  }

  /** Does as {@link System#arraycopy}, which is slow for the single elements of a column. */
  static void copy(Object from, int fromIndex, Object to, int toIndex, int count) {
    if (count != 1) {
      System.arraycopy(from, fromIndex, to, toIndex, count);
    } else if (from instanceof double[] doubles) {
      ((double[]) to)[toIndex] = doubles[fromIndex];
    } else if (from instanceof float[] floats) {
      ((float[]) to)[toIndex] = floats[fromIndex];
    } else if (from instanceof int[] ints) {
      ((int[]) to)[toIndex] = ints[fromIndex];
    } else if (from instanceof long[] longs) {
      ((long[]) to)[toIndex] = longs[fromIndex];
    } else {
      System.arraycopy(from, fromIndex, to, toIndex, 1);
    }
  }

  /** Does as {@link #copy}, from an array to the packed copy of its elements or back. */
  static void copy(Object array, int at, Object packed, int place, int count, boolean packs) {
    if (packs) {
      copy(array, at, packed, place, count);
    } else {
      copy(packed, place, array, at, count);
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
