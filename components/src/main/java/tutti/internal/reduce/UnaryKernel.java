package tutti.internal.reduce;

import org.jspecify.annotations.Nullable;
import tutti.internal.datatype.Element;
import tutti.internal.jni.NativeLibrary;
import tutti.internal.memory.Memory;

/**
 * Native code that reads numbers of one floating type and writes them as another. Between FLOAT and
 * a 16-bit type it converts, and within one type it divides. The bits are the same on every CPU.
 */
@SuppressWarnings("EnumOrdinal") // The cache and the native table are indexed by ordinal.
public final class UnaryKernel {
  private static final int ELEMENTS = Element.values().length;

  /** The elements that one native call may work on. */
  private static final int PIECE = Memory.PIN_LIMIT / Double.BYTES;

  /** Filled without a lock, as {@link Kernel}'s is. */
  private static final @Nullable UnaryKernel[] cache = new UnaryKernel[ELEMENTS * ELEMENTS];

  private final long function;
  private final int fromBytes;
  private final int toBytes;

  /** Makes the kernel for a CPU level from 0, the baseline, to {@link Kernel#bestLevel}. */
  UnaryKernel(int level, Element from, Element to) {
    function = find(level, from.ordinal(), to.ordinal());
    if (function == 0) {
      throw new IllegalArgumentException("no kernel turns " + from + " into " + to);
    }
    fromBytes = from.bytes();
    toBytes = to.bytes();
  }

  public static UnaryKernel of(Element from, Element to) {
    int slot = from.ordinal() * ELEMENTS + to.ordinal();
    UnaryKernel kernel = cache[slot];
    if (kernel == null) {
      NativeLibrary.loadCore();
      kernel = new UnaryKernel(Kernel.bestLevel(), from, to);
      cache[slot] = kernel;
    }
    return kernel;
  }

  /** Converts the first elements of one array into those of another. The caller checks lengths. */
  public void convert(Object fromArray, Object toArray, int count) {
    apply(fromArray, 0, toArray, 0, count, 1);
  }

  /** Divides packed numbers where they lie. */
  void divide(@Nullable Object array, long at, long bytes, int divisor) {
    apply(array, at, array, at, bytes / fromBytes, divisor);
  }

  private void apply(
      @Nullable Object fromArray,
      long from,
      @Nullable Object toArray,
      long to,
      long count,
      int divisor) {
    int fromType = Memory.typeOf(fromArray, 0, false);
    int toType = Memory.typeOf(toArray, 0, true);
    for (long done = 0; done < count; done += PIECE) {
      run(
          function,
          fromArray,
          fromType,
          from + done * fromBytes,
          fromBytes,
          toArray,
          toType,
          to + done * toBytes,
          toBytes,
          (int) Math.min(PIECE, count - done),
          divisor);
    }
  }

  private static native long find(int level, int from, int to);

  private static native void run(
      long function,
      @Nullable Object fromArray,
      int fromType,
      long from,
      int fromBytes,
      @Nullable Object toArray,
      int toType,
      long to,
      int toBytes,
      int count,
      int divisor);
}
