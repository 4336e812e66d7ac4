package tutti.internal.calls;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.datatype.Layout;
import tutti.internal.operand.BlockTable;
import tutti.internal.operand.Operand;
import tutti.internal.operation.Operation;

/** Binds a call's buffers, counts and datatypes to the operands of its operation. */
final class BufferArguments {
  private BufferArguments() {}

  static void bind(
      Operand operand,
      String name,
      @Nullable Object buf,
      int access,
      long count,
      int blocks,
      TypeHandle type) {
    operand.bind(name, buf, access, count, blocks, type.committed(), type.label());
  }

  /** Binds a reduction's input, which is in {@code recvbuf} if {@code sendbuf} is null. */
  static void bindSource(
      Operand input,
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      long count,
      int blocks,
      TypeHandle type) {
    String name = sendbuf == null ? "buf" : "sendbuf";
    bind(input, name, sendbuf == null ? recvbuf : sendbuf, Operand.READ, count, blocks, type);
  }

  static void bindDisplaced(
      Operand operand,
      @Nullable Object buf,
      int access,
      int size,
      int @Nullable [] counts,
      int @Nullable [] displs,
      TypeHandle type) {
    bindDisplaced(operand, buf, access, size, counts, displs, type, null, null);
  }

  /**
   * Displacements count extents of the one {@code type}, or bytes where there are {@code types}.
   */
  static <T> void bindDisplaced(
      Operand operand,
      @Nullable Object buf,
      int access,
      int size,
      int @Nullable [] counts,
      int @Nullable [] displs,
      TypeHandle type,
      T @Nullable [] types,
      @Nullable Function<T, TypeHandle> handleOf) {
    boolean sends = access == Operand.READ;
    String countsName = sends ? "sendcounts" : "recvcounts";
    int[] givenCounts = perRank(countsName, counts, size);
    int[] givenDispls = perRank(sends ? "the send displs" : "the receive displs", displs, size);
    if (types != null) {
      checkLength(sends ? "sendtypes" : "recvtypes", types.length, size);
    }
    BlockTable table = operand.table();
    table.reset(size);
    for (int rank = 0; rank < size; rank++) {
      Layout layout =
          (types == null || handleOf == null ? type : handleOf.apply(types[rank])).committed();
      long scale = types == null ? layout.extent() : 1;
      table.add(countsName, givenCounts[rank], givenDispls[rank], scale, layout);
    }
    operand.bindWithDispls(sends ? "sendbuf" : "recvbuf", buf, access);
  }

  static int[] perRank(String name, int @Nullable [] values, int size) {
    if (values == null) {
      throw new Failure(
          ErrorClass.ARG,
          name + " is null or missing; pass an entry for each of the " + size + " ranks");
    }
    checkLength(name, values.length, size);
    return values;
  }

  private static void checkLength(String name, int length, int size) {
    if (length < size) {
      throw new Failure(
          ErrorClass.ARG,
          name + " has " + length + " entries; pass one for each of the " + size + " ranks");
    }
  }

  /**
   * Where input and output share bytes, stages the smaller, so that the input acts as a snapshot.
   */
  static void separate(Operation operation) {
    Operand input = operation.input();
    Operand output = operation.output();
    if (input.overlaps(output)) {
      (input.bytes() <= output.bytes() ? input : output).stage();
    }
  }
}
