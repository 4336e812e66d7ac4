package tutti;

import java.lang.reflect.Array;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;
import tutti.gpu.DeviceBuffer;
import tutti.internal.operand.UserBuffer;

/**
 * Reads the type, count and memory of a call's argument. {@link #of} first makes it a flat array, a
 * buffer or a slice, which the other methods take. None of those three costs an allocation.
 */
final class Data {
  private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

  private Data() {}

  /** Takes any memory. */
  static Object of(String call, @Nullable Object data) {
    if (data instanceof Buffer buffer) {
      requireUsable(call, buffer);
      return buffer;
    } else if (data != null && (data instanceof Slice || flat(data) != null)) {
      return data;
    } else if (data instanceof DeviceBuffer device) {
      return Slice.of(device, byte.class);
    }
    Primitive element = data instanceof Object[] ? Primitive.ofClass(data.getClass()) : null;
    if (element == null || !(data instanceof Object[] rows)) {
      throw unfit(call, data, "a primitive array, a Slice, a Buffer or a DeviceBuffer");
    }
    return Slice.ofRows(call, element, rows);
  }

  /** Bytes travel as they are, so a peer would misread those of the other order. */
  private static void requireUsable(String call, Buffer buffer) {
    if (!buffer.isDirect() && !buffer.hasArray()) {
      throw Errors.argument(
          call,
          "the buffer is a view or read-only, and on the heap; pass an array or a direct buffer");
    } else if (UserBuffer.hasSwappedElements(buffer)) {
      throw Errors.argument(
          call,
          "the buffer is not in native byte order; call order(ByteOrder.nativeOrder()) just before asDoubleBuffer() or its kin");
    }
  }

  /** Fails for memory that a reduction would take for bytes, whatever it holds. */
  static void requireTyped(String call, Object data) {
    if (data instanceof DeviceBuffer) {
      throw Errors.argument(
          call,
          "a DeviceBuffer has no element type; pass Slice.of(buffer, float.class) or the like");
    }
  }

  /** Takes any memory, or a scalar, which becomes an array of one. */
  static Object ofInput(String call, @Nullable Object data) {
    if (data instanceof Number || data instanceof Boolean || data instanceof Character) {
      Object array = elementsOfValue(call, data).newArray(1);
      Array.set(array, 0, data);
      return array;
    }
    return of(call, data);
  }

  /** Returns the elements of a one-dimensional primitive array, and null for anything else. */
  static @Nullable Primitive flat(@Nullable Object data) {
    if (data instanceof double[]) {
      return Primitive.DOUBLE;
    } else if (data instanceof int[]) {
      return Primitive.INT;
    } else if (data instanceof float[]) {
      return Primitive.FLOAT;
    } else if (data instanceof long[]) {
      return Primitive.LONG;
    } else if (data instanceof byte[]) {
      return Primitive.BYTE;
    } else if (data instanceof short[]) {
      return Primitive.SHORT;
    } else if (data instanceof char[]) {
      return Primitive.CHAR;
    }
    return data instanceof boolean[] ? Primitive.BOOLEAN : null;
  }

  /** Returns the elements of a flat array or a whole direct buffer in native order, else null. */
  static @Nullable Primitive asItIs(@Nullable Object data) {
    if (data instanceof Buffer buffer) {
      return buffer.position() == 0 && buffer.isDirect() && !UserBuffer.hasSwappedElements(buffer)
          ? Primitive.ofBuffer(buffer)
          : null;
    }
    return flat(data);
  }

  static Primitive element(Object data) {
    Primitive flat = data instanceof Buffer buffer ? Primitive.ofBuffer(buffer) : flat(data);
    return flat != null ? flat : ((Slice) data).element;
  }

  /** Names the common arrays, since only C2 makes {@link Array#getLength} fast. */
  static int count(Object data) {
    if (data instanceof double[] array) {
      return array.length;
    } else if (data instanceof int[] array) {
      return array.length;
    } else if (data instanceof float[] array) {
      return array.length;
    } else if (data instanceof long[] array) {
      return array.length;
    } else if (data instanceof byte[] array) {
      return array.length;
    } else if (data instanceof Slice slice) {
      return slice.length;
    }
    return data instanceof Buffer buffer ? buffer.remaining() : Array.getLength(data);
  }

  /** Returns the memory for MPI to read, and perhaps to write. */
  static Object source(Object data) {
    return data instanceof Slice slice ? slice.source() : target(data);
  }

  /** Returns the memory for MPI to write. {@link #deliver} must follow. */
  static Object target(Object data) {
    if (data instanceof Slice slice) {
      return slice.target();
    }
    return data instanceof Buffer buffer && buffer.position() > 0 ? buffer.slice() : data;
  }

  static void deliver(Object data, int count) {
    if (data instanceof Slice slice) {
      slice.deliver(count);
    }
  }

  /** Returns the elements of a scalar or of a primitive array of any depth. */
  static Primitive elementsOfValue(String call, @Nullable Object value) {
    Primitive element = value == null ? null : Primitive.ofClass(value.getClass());
    if (element == null) {
      throw unfit(call, value, "a primitive value or array");
    }
    return element;
  }

  static Primitive elementsOfArray(String call, @Nullable Object array) {
    Primitive element = flat(array);
    if (element == null) {
      throw unfit(call, array, "a one-dimensional primitive array");
    }
    return element;
  }

  static IllegalArgumentException unfit(String call, @Nullable Object data, String wanted) {
    boolean isMemory =
        data instanceof Slice || data instanceof Buffer || data instanceof DeviceBuffer;
    boolean isObject = data != null && !isMemory && Primitive.ofClass(data.getClass()) == null;
    return Errors.argument(
        call,
        ("the data is " + (data == null ? "null" : "a " + data.getClass().getTypeName()))
            + ("; pass " + wanted)
            + (isMemory ? ", or use the call whose name ends in Into or InPlace" : "")
            + (isObject
                ? ". Other objects need a Channel, or the call that takes their class"
                : ""));
  }

  static int checkedLength(String call, long count) {
    if (count > LONGEST_ARRAY) {
      throw Errors.argument(call, count + " elements do not fit in one array; move them in parts");
    }
    return (int) count;
  }

  /** Fails unless one argument has a number of times the elements of another, and the same type. */
  static void requireTimes(String call, Object part, int times, Object whole) {
    if (element(part) != element(whole) || (long) count(part) * times != count(whole)) {
      throw Errors.argument(
          call,
          "one argument holds %s x %s, so the other needs %s of those, but holds %s x %s"
              .formatted(
                  count(part),
                  element(part),
                  (long) count(part) * times,
                  count(whole),
                  element(whole)));
    }
  }
}
