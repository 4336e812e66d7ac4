package tutti.internal.calls;

import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.coll.Neighbourhood;
import tutti.internal.datatype.Layout;
import tutti.internal.graph.VirtualTopology;
import tutti.internal.operand.BlockTable;
import tutti.internal.operand.Operand;
import tutti.internal.operation.Operation;
import tutti.spi.Collective;

/**
 * Does for the neighbourhood collectives what {@link Collectives} does for the others. Blocks are
 * always bound one by one, and an absent neighbour's as empty, so that no staging touches it.
 */
public final class NeighborCollectives {
  private NeighborCollectives() {}

  public static <X extends Exception> RequestHandle<X> allGather(
      CommHandle<X> comm,
      String call,
      Form form,
      @Nullable Object sendbuf,
      int sendcount,
      TypeHandle sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      TypeHandle recvtype)
      throws X {
    int place = RefusedCollectives.place(comm);
    try (Operation operation = MpiState.begin(call)) {
      Neighbourhood around = neighbours(comm);
      BufferArguments.bind(
          operation.input(), "sendbuf", sendbuf, Operand.READ, sendcount, 1, sendtype);
      bindEqual(operation, Side.RECEIVE, around.sources(), recvbuf, recvcount, recvtype);
      return exchange(comm, form, Collective.ALLGATHERV, around, operation);
    } catch (Failure failure) {
      throw RefusedCollectives.raiseAmongNeighbours(
          comm, call, form, place, Collective.ALLGATHERV, failure);
    }
  }

  public static <X extends Exception> RequestHandle<X> allGatherv(
      CommHandle<X> comm,
      String call,
      Form form,
      @Nullable Object sendbuf,
      int sendcount,
      TypeHandle sendtype,
      @Nullable Object recvbuf,
      int[] recvcounts,
      int[] displs,
      TypeHandle recvtype)
      throws X {
    int place = RefusedCollectives.place(comm);
    try (Operation operation = MpiState.begin(call)) {
      Neighbourhood around = neighbours(comm);
      BufferArguments.bind(
          operation.input(), "sendbuf", sendbuf, Operand.READ, sendcount, 1, sendtype);
      bindVaried(operation, Side.RECEIVE, around.sources(), recvbuf, recvcounts, displs, recvtype);
      return exchange(comm, form, Collective.ALLGATHERV, around, operation);
    } catch (Failure failure) {
      throw RefusedCollectives.raiseAmongNeighbours(
          comm, call, form, place, Collective.ALLGATHERV, failure);
    }
  }

  public static <X extends Exception> RequestHandle<X> allToAll(
      CommHandle<X> comm,
      String call,
      Form form,
      @Nullable Object sendbuf,
      int sendcount,
      TypeHandle sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      TypeHandle recvtype)
      throws X {
    int place = RefusedCollectives.place(comm);
    try (Operation operation = MpiState.begin(call)) {
      Neighbourhood around = neighbours(comm);
      bindEqual(operation, Side.SEND, around.destinations(), sendbuf, sendcount, sendtype);
      bindEqual(operation, Side.RECEIVE, around.sources(), recvbuf, recvcount, recvtype);
      return exchange(comm, form, Collective.ALLTOALLV, around, operation);
    } catch (Failure failure) {
      throw RefusedCollectives.raiseAmongNeighbours(
          comm, call, form, place, Collective.ALLTOALLV, failure);
    }
  }

  public static <X extends Exception> RequestHandle<X> allToAllv(
      CommHandle<X> comm,
      String call,
      Form form,
      @Nullable Object sendbuf,
      int[] sendcounts,
      int[] sdispls,
      TypeHandle sendtype,
      @Nullable Object recvbuf,
      int[] recvcounts,
      int[] rdispls,
      TypeHandle recvtype)
      throws X {
    int place = RefusedCollectives.place(comm);
    try (Operation operation = MpiState.begin(call)) {
      Neighbourhood around = neighbours(comm);
      bindVaried(
          operation, Side.SEND, around.destinations(), sendbuf, sendcounts, sdispls, sendtype);
      bindVaried(operation, Side.RECEIVE, around.sources(), recvbuf, recvcounts, rdispls, recvtype);
      return exchange(comm, form, Collective.ALLTOALLV, around, operation);
    } catch (Failure failure) {
      throw RefusedCollectives.raiseAmongNeighbours(
          comm, call, form, place, Collective.ALLTOALLV, failure);
    }
  }

  /** How one side of a call is bound, and what messages call its arguments. */
  private enum Side {
    SEND(Operand.READ, "sendbuf", "sendcounts", "the send displs", "destination"),
    RECEIVE(Operand.WRITE, "recvbuf", "recvcounts", "the receive displs", "source");

    final int access;
    final String buffer;
    final String counts;
    final String displs;
    final String peer;

    Side(int access, String buffer, String counts, String displs, String peer) {
      this.access = access;
      this.buffer = buffer;
      this.counts = counts;
      this.displs = displs;
      this.peer = peer;
    }

    Operand of(Operation operation) {
      return this == SEND ? operation.input() : operation.output();
    }
  }

  static Neighbourhood neighbours(CommHandle<?> comm) {
    comm.live();
    VirtualTopology topology = comm.topology();
    if (topology == null) {
      throw new Failure(
          ErrorClass.TOPOLOGY,
          "the communicator has no topology; use one from createCart, createGraph or createDistGraph");
    }
    return topology.neighbourhood();
  }

  private static void bindEqual(
      Operation operation,
      Side side,
      int[] peers,
      @Nullable Object buf,
      int count,
      TypeHandle type) {
    if (count < 0) {
      throw new Failure(
          ErrorClass.COUNT, "the count for " + side.buffer + " is " + count + "; pass 0 or more");
    }
    Layout layout = type.committed();
    // The product saturates, and is exact for any block that can lie within a buffer.
    long stride = (long) ((double) count * (double) layout.extent());
    BlockTable table = side.of(operation).table();
    table.reset(peers.length, side.peer);
    for (int block = 0; block < peers.length; block++) {
      table.add(side.counts, peers[block] < 0 ? 0 : count, block, stride, layout);
    }
    side.of(operation).bindWithDispls(side.buffer, buf, side.access);
  }

  private static void bindVaried(
      Operation operation,
      Side side,
      int[] peers,
      @Nullable Object buf,
      int[] counts,
      int[] displs,
      TypeHandle type) {
    checkLength(side.counts, counts, peers.length, side);
    checkLength(side.displs, displs, peers.length, side);
    Layout layout = type.committed();
    BlockTable table = side.of(operation).table();
    table.reset(peers.length, side.peer);
    for (int block = 0; block < peers.length; block++) {
      int count = peers[block] < 0 ? Math.min(counts[block], 0) : counts[block];
      table.add(side.counts, count, displs[block], layout.extent(), layout);
    }
    side.of(operation).bindWithDispls(side.buffer, buf, side.access);
  }

  private static void checkLength(String name, int @Nullable [] values, int degree, Side side) {
    if ((values == null ? 0 : values.length) < degree) {
      String problem = values == null ? "is null" : "has " + values.length + " entries";
      throw new Failure(
          ErrorClass.ARG,
          "%s %s; pass an entry for each of this rank's %s %ss"
              .formatted(name, problem, degree, side.peer));
    }
  }

  private static <X extends Exception> RequestHandle<X> exchange(
      CommHandle<X> comm, Form form, Collective shape, Neighbourhood around, Operation operation) {
    BufferArguments.separate(operation);
    comm.live().prepareAmong(around, operation, shape);
    return comm.submit(operation, form);
  }
}
