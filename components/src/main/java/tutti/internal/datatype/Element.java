package tutti.internal.datatype;

import static tutti.internal.datatype.Primitives.ALL;
import static tutti.internal.datatype.Primitives.BOOLEANS;
import static tutti.internal.datatype.Primitives.CHARS;
import static tutti.internal.datatype.Primitives.DOUBLES;
import static tutti.internal.datatype.Primitives.FLOATS;
import static tutti.internal.datatype.Primitives.INTS;
import static tutti.internal.datatype.Primitives.LONGS;
import static tutti.internal.datatype.Primitives.SHORTS;
import static tutti.internal.datatype.Primitives.UNTYPED;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;

/** The predefined datatypes. The kernels index a table by ordinal: keep kernels.h in step. */
public enum Element {
  /** Unsigned, unlike Java's byte. */
  BYTE(1, ALL),
  CHAR(2, CHARS),
  SHORT(2, SHORTS),
  BOOLEAN(1, BOOLEANS),
  INT(4, INTS),
  LONG(8, LONGS),
  FLOAT(4, FLOATS),
  DOUBLE(8, DOUBLES),
  PACKED(1, ALL),
  INT2(4, 4, 4, INTS),
  SHORT_INT(2, 4, 4, SHORTS | INTS),
  LONG_INT(8, 4, 8, LONGS | INTS),
  FLOAT_INT(4, 4, 4, FLOATS | INTS),
  /** Among doubles its index would be half of one, so that {value, rank} loses the rank. */
  DOUBLE_INT(8, 4, 8, INTS),
  FLOAT_COMPLEX(8, 0, 4, FLOATS),
  DOUBLE_COMPLEX(16, 0, 8, DOUBLES),
  FLOAT16(2, SHORTS),
  BFLOAT16(2, SHORTS);

  final int valueBytes;

  /** The size of a pair's index; 0 for what is not a pair. */
  final int indexBytes;

  final int alignment;

  /**
   * The array of this very type, in which it can be moved and reduced, or else {@code byte[]}. A
   * test for it leaves the JIT compiler far less to inline than the full checks below.
   */
  public final Class<?> usualArray;

  // The Primitives in which it may be reduced, and moved.
  private final int reducibleIn;
  private final int movableIn;

  Element(int bytes, int primitives) {
    this(bytes, 0, bytes, primitives);
  }

  Element(int valueBytes, int indexBytes, int alignment, int primitives) {
    this.valueBytes = valueBytes;
    this.indexBytes = indexBytes;
    this.alignment = alignment;
    usualArray = Primitives.arrayOf(primitives);
    reducibleIn = primitives | UNTYPED;
    movableIn = reducibleIn | Primitives.ofSize(scalarBytes());
  }

  /** Returns whether memory is an array or a buffer of something other than bytes. */
  public static boolean isTyped(@Nullable Object memory) {
    return Primitives.of(memory) != UNTYPED;
  }

  /** Returns false for an array or a buffer whose elements differ in size from the numbers here. */
  public boolean isMovableIn(@Nullable Object memory) {
    return (movableIn & Primitives.of(memory)) != 0;
  }

  /** Returns false for an array or a buffer whose elements differ in type from the numbers here. */
  public boolean isReducibleIn(@Nullable Object memory) {
    return (reducibleIn & Primitives.of(memory)) != 0;
  }

  /**
   * Returns the error for memory that one of those two has refused.
   *
   * @param use the datatype or reduction, for the message
   */
  public Failure mismatch(String name, Object memory, String use) {
    Element own = Primitives.elementOf(memory);
    return new Failure(
        ErrorClass.TYPE,
        name
            + " holds "
            + own.name().toLowerCase(Locale.ROOT)
            + "s, which "
            + use
            + " would misread; "
            + (indexBytes > 0
                ? "keep such pairs in a buffer from MPI.newByteBuffer"
                : "use MPI." + own + ", or a ByteBuffer or MPI.BYTE for raw bytes"));
  }

  /** Returns the type of each number in a floating-point or complex type, and otherwise null. */
  public @Nullable Element real() {
    if (this == FLOAT_COMPLEX || this == DOUBLE_COMPLEX) {
      return this == FLOAT_COMPLEX ? FLOAT : DOUBLE;
    }
    return this == FLOAT || this == DOUBLE || this == FLOAT16 || this == BFLOAT16 ? this : null;
  }

  /** Returns the packed size, which leaves out a pair's padding. */
  public int bytes() {
    return valueBytes + indexBytes;
  }

  /** Returns the size of each of the numbers in this, or 0 if they differ. */
  int scalarBytes() {
    return indexBytes == 0 ? alignment : valueBytes == indexBytes ? valueBytes : 0;
  }

  /** Returns where the value and its padding end, which is where C puts a pair's index. */
  int indexOffset() {
    return Math.max(valueBytes, indexBytes);
  }
}
