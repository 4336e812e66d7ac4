package tutti.spi;

import org.jspecify.annotations.Nullable;

/**
 * One rank's arguments to a {@link NativeAlgorithm}. Its positions are real: a position is an
 * offset in bytes into the operand's array, or an address where there is no array. The bytes may
 * have any alignment.
 *
 * <p>Positions hold until the call ends, but the garbage collector may move an array at any time.
 * The runtime implements this interface, and reuses the object for the module's next call. Between
 * calls its methods throw {@link IllegalStateException}.
 */
public interface NativeCall extends Call {
  /**
   * Returns the array, of any primitive type, that holds the input; or null if the input is native.
   */
  @Nullable Object inputArray();

  /** Does as {@link #inputArray} for the output. */
  @Nullable Object outputArray();

  /**
   * Returns whether the call failed on this rank before it started, as when an argument was
   * refused. It will end with that error. The algorithm should still take part, and make the other
   * ranks fail rather than wait. The operands may be empty and their contents mean nothing; the
   * sizes and the root may differ from those of the other ranks, and the reduction may be absent.
   */
  boolean hasFailed();

  /**
   * Returns the name of the reduction's operation as a field of {@code mpi.MPI}, such as {@code
   * SUM}, or "" if there is no reduction. An {@code AVG} comes as a {@code SUM}, whose result the
   * runtime divides.
   */
  String opName();

  /**
   * Returns the name of the predefined datatype that is reduced, such as {@code DOUBLE}, or "" if
   * there is no reduction. Each element takes {@link #unit} bytes, since pairs have no padding.
   */
  String datatypeName();

  /**
   * Returns the address of a C function that does the reduction, or 0 if there is none.
   *
   * <pre>{@code void kernel(const void *left, const void *right, void *to, size_t bytes);}</pre>
   *
   * It sets {@code to[i] = left[i] op right[i]} over a multiple of {@link #unit} bytes, at any
   * alignment and on any thread. {@code to} may be exactly {@code left} or {@code right}, and
   * overlaps neither in any other way.
   */
  long kernel();

  /**
   * Copies between ranges that do not overlap, without holding up the garbage collector for long.
   * Each range is a primitive array and an offset in bytes, or null and an address. Addresses are
   * not checked.
   *
   * @throws IllegalArgumentException if the size is negative or a range lies outside its array
   */
  void copy(@Nullable Object fromArray, long from, @Nullable Object toArray, long to, long bytes);
}
