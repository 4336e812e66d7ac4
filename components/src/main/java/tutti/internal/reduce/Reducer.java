package tutti.internal.reduce;

import org.jspecify.annotations.Nullable;

/** An operation bound to a datatype. It works on packed bytes: DOUBLE_INT pairs lie 12 apart. */
public interface Reducer {
  /**
   * Sets {@code to[i] = left[i] op right[i]} over {@code bytes}, a multiple of {@link #itemBytes}.
   * The result may be exactly an operand, and overlaps neither in any other way. An operand that is
   * not the result is never changed.
   */
  void reduce(
      @Nullable Object leftArray,
      long left,
      @Nullable Object rightArray,
      long right,
      @Nullable Object toArray,
      long to,
      long bytes);

  /** Returns the packed size of one element for a kernel, or of one item for a user operation. */
  long itemBytes();

  /** Tells whether the operands may change places. */
  boolean commutative();
}
