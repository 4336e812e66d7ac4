package tutti.tests.contract;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPIException;

/** A datatype made of one scalar, with a model of it that owes nothing to the product. */
final class Shape {
  /** The ways to arrange scalars. */
  enum Kind {
    PREDEFINED,
    CONTIGUOUS,
    VECTOR,
    /** Two blocks, the second before the first. */
    INDEXED,
    RESIZED,
    /** Without gaps, but with a lower bound above zero. */
    SHIFTED
  }

  /** Takes a stretch of bytes that are adjacent both in memory and when packed. */
  interface Run {
    void accept(int inMemory, int inPacked, int bytes);
  }

  private static final int SHIFT = 3;

  final Kind kind;
  final Scalar scalar;
  final Datatype type;

  /** Where an item's scalars lie, in the order in which they travel, in scalar extents. */
  final int[] slots;

  /** The distance between items, in scalar extents. */
  final int stride;

  private Shape(Kind kind, Scalar scalar, Datatype type, int[] slots, int stride) {
    this.kind = kind;
    this.scalar = scalar;
    this.type = type;
    this.slots = slots;
    this.stride = stride;
  }

  /** Makes a type whose items hold {@code n} scalars, or one if it is predefined. */
  static Shape of(Kind kind, Scalar scalar, int n) throws MPIException {
    Datatype old = scalar.type;
    int block = n % 2 == 0 ? 2 : 1;
    int half = n / 2;
    int head = n - half;
    return switch (kind) {
      case PREDEFINED -> new Shape(kind, scalar, old, new int[] {0}, 1);
      case CONTIGUOUS -> derived(kind, scalar, Datatype.createContiguous(n, old), n, i -> i, n);
      case VECTOR -> {
        Datatype type = Datatype.createVector(n / block, block, block + 1, old);
        yield derived(kind, scalar, type, n, i -> i + i / block, n + n / block - 1);
      }
      case INDEXED -> {
        if (n == 1) {
          yield of(Kind.RESIZED, scalar, n);
        }
        Datatype type =
            Datatype.createIndexed(new int[] {head, half}, new int[] {half + 1, 0}, old);
        yield derived(kind, scalar, type, n, i -> i < head ? half + 1 + i : i - head, n + 1);
      }
      case RESIZED -> {
        Datatype row = Datatype.createContiguous(n, old);
        Datatype type = Datatype.createResized(row, 0, (n + 1) * scalar.extent());
        row.free();
        yield derived(kind, scalar, type, n, i -> i, n + 1);
      }
      case SHIFTED -> {
        Datatype type =
            Datatype.createHIndexed(new int[] {n}, new int[] {SHIFT * scalar.extent()}, old);
        yield derived(kind, scalar, type, n, i -> SHIFT + i, n);
      }
    };
  }

  private static Shape derived(
      Kind kind, Scalar scalar, Datatype type, int n, IntUnaryOperator slot, int stride)
      throws MPIException {
    type.commit();
    return new Shape(kind, scalar, type, IntStream.range(0, n).map(slot).toArray(), stride);
  }

  int extent() {
    return stride * scalar.extent();
  }

  /** Returns the offset just past the last byte that so many items touch. */
  int end(int items) {
    if (items == 0) {
      return 0;
    }
    int lastSlot = (items - 1) * stride + Arrays.stream(slots).max().orElseThrow();
    int lastField = scalar.fields.length - 1;
    return lastSlot * scalar.extent()
        + lastField * scalar.alignment
        + scalar.fields[lastField].bytes;
  }

  void forEachRun(int items, Run run) {
    boolean padded = scalar.size < scalar.extent();
    boolean dense = kind == Kind.PREDEFINED || kind == Kind.CONTIGUOUS || kind == Kind.SHIFTED;
    if (dense && !padded && items > 0) {
      run.accept(slots[0] * scalar.size, 0, items * slots.length * scalar.size);
      return;
    }
    int first = scalar.fields[0].bytes;
    int inPacked = 0;
    for (int item = 0; item < items; item++) {
      for (int slot : slots) {
        int inMemory = (item * stride + slot) * scalar.extent();
        if (first == scalar.alignment) {
          run.accept(inMemory, inPacked, scalar.size);
        } else {
          run.accept(inMemory, inPacked, first);
          run.accept(inMemory + scalar.alignment, inPacked + first, scalar.size - first);
        }
        inPacked += scalar.size;
      }
    }
  }

  void free() throws MPIException {
    if (kind != Kind.PREDEFINED) {
      type.free();
    }
  }

  @Override
  public String toString() {
    return kind + "(" + slots.length + ")";
  }
}
