package tutti.internal.reduce;

import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;
import tutti.internal.datatype.Element;
import tutti.internal.jni.NativeLibrary;
import tutti.internal.memory.Memory;

/**
 * A predefined operation on one predefined type, in native code for the widest vectors of this CPU.
 * The result has the same bits on every CPU and in either operand order; kernels.c has the rules.
 * That of AVG only sums, and the finished sum goes through {@link #divide}.
 */
@SuppressWarnings("EnumOrdinal") // The cache and the native table are indexed by ordinal.
public final class Kernel implements Reducer {
  private static final int ELEMENTS = Element.values().length;

  /**
   * Filled without a lock: a kernel has only final fields, and threads that race make equal ones.
   */
  private static final @Nullable Kernel[] cache = new Kernel[Operator.values().length * ELEMENTS];

  /** The {@link Memory#typeOf type} of the arrays in which programs keep its elements. */
  public final int usualType;

  private final long function;
  private final Operator operator;
  private final Element element;
  private final int itemBytes;
  private final boolean exact;

  /** Null unless the operator is AVG. */
  private final @Nullable UnaryKernel division;

  /** The most whole elements, in whole cache lines, that one native call may work on. */
  private final int pieceBytes;

  private Kernel(long function, Operator operator, Element element) {
    this.function = function;
    this.operator = operator;
    this.element = element;
    usualType = Memory.typeOf(Array.newInstance(element.usualArray.componentType(), 0), 0, false);
    itemBytes = element.bytes();
    Element real = element.real();
    exact = real == null || operator == Operator.MAX || operator == Operator.MIN;
    division = real != null && operator == Operator.AVG ? UnaryKernel.of(real, real) : null;
    pieceBytes = Memory.PIN_LIMIT - Memory.PIN_LIMIT % (64 * itemBytes);
  }

  /** Returns the kernel, or null if the operation is not a reduction of that type. */
  public static @Nullable Kernel of(Operator op, Element element) {
    int slot = op.ordinal() * ELEMENTS + element.ordinal();
    Kernel kernel = cache[slot];
    if (kernel == null) {
      NativeLibrary.loadCore();
      kernel = atLevel(bestLevel(), op, element);
      cache[slot] = kernel;
    }
    return kernel;
  }

  /** Returns the kernel for a CPU level from 0, the baseline, to {@link #bestLevel}. */
  static @Nullable Kernel atLevel(int level, Operator op, Element element) {
    long function = find(level, op.ordinal(), element.ordinal());
    return function == 0 ? null : new Kernel(function, op, element);
  }

  public Operator operator() {
    return operator;
  }

  public Element element() {
    return element;
  }

  /** Returns whether the result has the same bits however the operands are grouped. */
  public boolean isExact() {
    return exact;
  }

  /** Returns the address of the {@code tutti_kernel}, for other native libraries to call. */
  public long function() {
    return function;
  }

  @Override
  public void reduce(
      @Nullable Object leftArray,
      long left,
      @Nullable Object rightArray,
      long right,
      @Nullable Object toArray,
      long to,
      long bytes) {
    int leftType = Memory.typeOf(leftArray, 0, false);
    int rightType = Memory.typeOf(rightArray, 0, false);
    int toType = Memory.typeOf(toArray, 0, true);
    for (long done = 0; done < bytes; done += pieceBytes) {
      long piece = Math.min(pieceBytes, bytes - done);
      run(
          function,
          leftArray,
          leftType,
          left + done,
          rightArray,
          rightType,
          right + done,
          toArray,
          toType,
          to + done,
          piece);
    }
  }

  /** Returns whether the operator is AVG. */
  public boolean averages() {
    return division != null;
  }

  /** If the operator is AVG, turns packed sums of so many contributions into their averages. */
  public void divide(@Nullable Object array, long at, long bytes, int contributions) {
    if (division != null && contributions > 1) {
      division.divide(array, at, bytes, contributions);
    }
  }

  @Override
  public long itemBytes() {
    return itemBytes;
  }

  @Override
  public boolean commutative() {
    return true;
  }

  static native int bestLevel();

  private static native long find(int level, int op, int element);

  private static native void run(
      long function,
      @Nullable Object leftArray,
      int leftType,
      long left,
      @Nullable Object rightArray,
      int rightType,
      long right,
      @Nullable Object toArray,
      int toType,
      long to,
      long bytes);
}
