package tutti;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tutti.gpu.DeviceBuffer;
import tutti.internal.datatype.Layout;
import tutti.internal.memory.ArrayOffset;

/**
 * Part of an array, for a call that sends memory or fills it. A slice refers to the array and holds
 * no values of its own, so make it once and use it in every step: the calls then allocate nothing.
 * One with gaps serves one call at a time.
 */
public final class Slice {
  /** Copies between the program's array and the packed elements that MPI sees. */
  private interface Packer {
    void copy(Object packed, int count, boolean packs);
  }

  final Primitive element;
  final int length;
  private final Object memory;
  private final @Nullable Packer packer;

  private Slice(Primitive element, int length, Object memory, @Nullable Packer packer) {
    this.element = element;
    this.length = length;
    this.memory = memory;
    this.packer = packer;
  }

  private static Slice packed(Primitive element, int length, Packer packer) {
    return new Slice(element, length, element.newArray(length), packer);
  }

  /**
   * Returns consecutive elements.
   *
   * @param array a one-dimensional primitive array
   * @param offset the first element's index
   * @param length how many elements
   */
  public static Slice of(Object array, int offset, int length) {
    Primitive element = Data.elementsOfArray("Slice.of", array);
    Objects.checkFromIndexSize(offset, length, Array.getLength(array));
    return new Slice(
        element, length, new ArrayOffset().set(array, (long) offset * element.bytes), null);
  }

  /**
   * Returns all of some device memory, as elements of a type.
   *
   * @param buffer the memory, which a call would otherwise take for bytes
   * @param element a primitive type, such as {@code float.class}
   */
  public static Slice of(DeviceBuffer buffer, Class<?> element) {
    Primitive primitive = element.isPrimitive() ? Primitive.ofClass(element) : null;
    if (primitive == null || buffer.bytes() % primitive.bytes != 0) {
      throw Errors.argument(
          "Slice.of",
          buffer
              + " does not hold whole values of "
              + element
              + "; pass the primitive type that it holds");
    }
    int length = Data.checkedLength("Slice.of", buffer.bytes() / primitive.bytes);
    return new Slice(primitive, length, buffer, null);
  }

  /**
   * Returns memory as 16-bit floating-point numbers, which a reduction would otherwise take for
   * integers.
   *
   * @param memory an array or a slice of shorts, a {@link DeviceBuffer}, or what now remains of a
   *     {@code ShortBuffer} or a direct {@code ByteBuffer}
   * @param format how to read its bits
   */
  public static Slice of(Object memory, Half format) {
    String call = "Slice.of";
    Object shorts = memory;
    if (memory instanceof DeviceBuffer device) {
      shorts = of(device, short.class);
    } else if (memory instanceof ByteBuffer bytes && bytes.remaining() % Short.BYTES == 0) {
      shorts = bytes.asShortBuffer();
    }
    Object data = Data.of(call, shorts);
    Primitive element = Primitive.valueOf(format.name());
    if (Data.element(data) != Primitive.SHORT) {
      throw Errors.argument(
          call,
          "the memory holds %s x %s; keep %s in shorts, or in a direct ByteBuffer of even length"
              .formatted(Data.count(data), Data.element(data), element));
    }
    Packer packer = data instanceof Slice slice ? slice.packer : null;
    return new Slice(element, Data.count(data), Data.target(data), packer);
  }

  /**
   * Returns evenly spaced elements, such as a column of a matrix that is stored row by row.
   *
   * @param array a one-dimensional primitive array
   * @param offset the first element's index
   * @param length how many elements
   * @param stride the distance from each to the next, 1 or more
   */
  public static Slice strided(Object array, int offset, int length, int stride) {
    Primitive element = Data.elementsOfArray("Slice.strided", array);
    if (stride < 1 || length < 0) {
      throw Errors.argument(
          "Slice.strided",
          "the length is %s and the stride %s; pass at least 0 and 1".formatted(length, stride));
    }
    long extent = length == 0 ? 0 : (length - 1L) * stride + 1;
    Objects.checkFromIndexSize(offset, extent, Array.getLength(array));
    long bytes = element.bytes;
    Layout item = Layout.resized(element.datatype.layout(), 0, stride * bytes);
    return packed(
        element,
        length,
        (packed, count, packs) -> {
          if (packs) {
            item.pack(array, offset * bytes, 0, count * bytes, packed, 0);
          } else {
            item.unpack(packed, 0, array, offset * bytes, 0, count * bytes);
          }
        });
  }

  /**
   * Returns the same element of every row.
   *
   * @param rows a two-dimensional primitive array
   * @param column the index in each row
   */
  public static Slice column(Object[] rows, int column) {
    Primitive element = Primitive.ofClass(rows.getClass());
    if (element == null || !rows.getClass().getComponentType().getComponentType().isPrimitive()) {
      throw Data.unfit("Slice.column", rows, "a two-dimensional primitive array");
    }
    for (Object row : rows) {
      Objects.checkIndex(column, Array.getLength(row));
    }
    return packed(
        element,
        rows.length,
        (packed, count, packs) -> {
          for (int i = 0; i < count; i++) {
            Primitive.copy(rows[i], column, packed, i, 1, packs);
          }
        });
  }

  /** Returns all elements of an array of arrays. Only a call that fills all of it may write it. */
  static Slice ofRows(String call, Primitive element, Object[] rows) {
    return packed(
        element,
        Rows.count(call, rows),
        (packed, count, packs) -> Rows.copy(rows, packed, 0, packs));
  }

  /** Returns how many elements it has. */
  public int length() {
    return length;
  }

  /** Returns the memory for MPI to read. */
  Object source() {
    if (packer != null) {
      packer.copy(memory, length, true);
    }
    return memory;
  }

  /** Returns the memory for MPI to write. */
  Object target() {
    return memory;
  }

  /** Hands the first elements of that memory to the program. */
  void deliver(int count) {
    if (packer != null) {
      packer.copy(memory, count, false);
    }
  }

  /** Tells its length and type. */
  @Override
  public String toString() {
    return "Slice[" + length + " x " + element + "]";
  }
}
