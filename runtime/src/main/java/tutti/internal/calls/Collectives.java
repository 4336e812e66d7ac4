package tutti.internal.calls;

import static tutti.internal.calls.BufferArguments.bind;
import static tutti.internal.calls.BufferArguments.bindDisplaced;
import static tutti.internal.calls.BufferArguments.bindSource;
import static tutti.internal.calls.BufferArguments.perRank;
import static tutti.internal.calls.BufferArguments.separate;
import static tutti.internal.coll.CollectiveTraits.SHORT_BYTES;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.comm.Communicator;
import tutti.internal.operand.BlockTable;
import tutti.internal.operand.Operand;
import tutti.internal.operation.Operation;
import tutti.internal.operation.ReductionCheck;
import tutti.internal.reduce.Reducer;
import tutti.spi.Collective;

/**
 * Checks the arguments of each family of collectives, in any form, and binds them as {@link
 * tutti.spi.Call} describes. A call that fails here goes to {@link RefusedCollectives}.
 */
public final class Collectives {
  /** Stands for a rank's own block where that lies among the others. */
  public static final Object IN_PLACE = new Object();

  private Collectives() {}

  public static <X extends Exception> RequestHandle<X> barrier(
      CommHandle<X> comm, String call, Form form) throws X {
    try (Operation operation = MpiState.begin(call)) {
      comm.live().prepare(operation, Collective.BARRIER, 0, 0, null);
      return comm.submit(operation, form);
    } catch (Failure failure) {
      throw comm.raise(call, failure);
    }
  }

  public static <X extends Exception> RequestHandle<X> bcast(
      CommHandle<X> comm,
      String call,
      Form form,
      @Nullable Object buf,
      int count,
      TypeHandle type,
      int root)
      throws X {
    int place = RefusedCollectives.place(comm);
    try (Operation operation = MpiState.begin(call)) {
      Communicator communicator = comm.live();
      if (communicator.isInter()) {
        InterCollectives.bcast(operation, communicator, buf, count, type, root);
        return comm.submit(operation, form);
      }
      Operand message = operation.output();
      int access = isRoot(communicator, root) ? Operand.READ : Operand.WRITE;
      bind(message, "buf", buf, access, count, 1, type);
      communicator.prepare(operation, Collective.BCAST, root, message.bytes(), null);
      return comm.submit(operation, form);
    } catch (Failure failure) {
      throw RefusedCollectives.raise(comm, call, form, place, Collective.BCAST, root, failure);
    }
  }

  /** Reduce, allreduce and the scans. A null {@code sendbuf} means in place. */
  public static <X extends Exception> RequestHandle<X> reduce(
      CommHandle<X> comm,
      String call,
      Form form,
      Collective collective,
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      TypeHandle type,
      OpHandle op,
      int root)
      throws X {
    int place = RefusedCollectives.place(comm);
    try (Operation operation = MpiState.begin(call)) {
      Communicator communicator = comm.live();
      Reducer reducer = op.reducer(type);
      if (communicator.isInter()) {
        InterCollectives.reduce(
            operation, communicator, collective, sendbuf, recvbuf, count, type, reducer, root);
        return comm.submit(operation, form);
      }
      Operand input = operation.input();
      Operand output = operation.output();
      boolean receives =
          collective == Collective.REDUCE
              ? isRoot(communicator, root)
              : collective != Collective.EXSCAN || communicator.team().rank() > 0;
      if (sendbuf == null && receives) {
        bind(output, "buf", recvbuf, Operand.READ | Operand.WRITE, count, 1, type);
        input.alias(output, Operand.WHOLE);
      } else {
        bindSource(input, sendbuf, recvbuf, count, 1, type);
        if (receives) {
          bind(output, "recvbuf", recvbuf, Operand.WRITE, count, 1, type);
          if (!input.startsWith(output)) {
            separate(operation);
          } else if (collective == Collective.ALLREDUCE && input.isDirect() && count > 1) {
            // Open MPI lets a single item through, and so programs may rely on that.
            throw new Failure(
                ErrorClass.BUFFER,
                "sendbuf and recvbuf are the same direct buffer; pass it once to reduce in place");
          }
        }
      }
      ReductionCheck.require(operation, reducer, communicator.team().size() == 1);
      communicator.prepare(operation, collective, root, input.bytes(), reducer);
      return comm.submit(operation, form);
    } catch (Failure failure) {
      throw RefusedCollectives.raise(comm, call, form, place, collective, root, op, type, failure);
    }
  }

  /** The reduce-scatters, of {@code count} items a rank or of {@code counts}. */
  public static <X extends Exception> RequestHandle<X> reduceScatter(
      CommHandle<X> comm,
      String call,
      Form form,
      Collective collective,
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      int @Nullable [] counts,
      TypeHandle type,
      OpHandle op)
      throws X {
    int place = RefusedCollectives.place(comm);
    try (Operation operation = MpiState.begin(call)) {
      Communicator communicator = comm.live();
      int size = communicator.team().size();
      Reducer reducer = op.reducer(type);
      Operand input = operation.input();
      int own = count;
      if (collective == Collective.REDUCE_SCATTER_BLOCK) {
        bindSource(input, sendbuf, recvbuf, count, size, type);
      } else {
        int[] given = perRank("recvcounts", counts, size);
        BlockTable table = input.table();
        table.reset(size);
        for (int rank = 0; rank < size; rank++) {
          table.add("recvcounts", given[rank], 0, 0, type.committed());
        }
        bindSource(input, sendbuf, recvbuf, table.items(), 1, type);
        input.divideByTable();
        own = table.count(communicator.team().rank());
      }
      if (communicator.isInter()) {
        InterCollectives.refuseInPlace(sendbuf == null && input.bytes() > 0);
      }
      bind(operation.output(), "recvbuf", recvbuf, Operand.WRITE, own, 1, type);
      separate(operation);
      ReductionCheck.require(operation, reducer, size == 1 && !communicator.isInter());
      communicator.prepare(operation, collective, 0, meanBlock(input, size), reducer);
      return comm.submit(operation, form);
    } catch (Failure failure) {
      throw RefusedCollectives.raise(comm, call, form, place, collective, 0, op, type, failure);
    }
  }

  /**
   * The gathers, scatters and allgathers. One side is this rank's {@code own} block, or {@link
   * #IN_PLACE}; the other is {@code all} ranks' blocks, of {@code count} items or of {@code
   * counts}.
   */
  public static <X extends Exception> RequestHandle<X> blocks(
      CommHandle<X> comm,
      String call,
      Form form,
      Collective collective,
      @Nullable Object own,
      int ownCount,
      TypeHandle ownType,
      @Nullable Object all,
      int count,
      int @Nullable [] counts,
      int @Nullable [] displs,
      TypeHandle type,
      int root)
      throws X {
    int place = RefusedCollectives.place(comm);
    try (Operation operation = MpiState.begin(call)) {
      Communicator communicator = comm.live();
      if (communicator.isInter()) {
        InterCollectives.blocks(
            operation,
            communicator,
            collective,
            own,
            ownCount,
            ownType,
            all,
            count,
            counts,
            displs,
            type,
            root);
        return comm.submit(operation, form);
      }
      int rank = communicator.team().rank();
      int size = communicator.team().size();
      boolean scatters = collective == Collective.SCATTER || collective == Collective.SCATTERV;
      boolean toAll = collective == Collective.ALLGATHER || collective == Collective.ALLGATHERV;
      boolean regular =
          collective == Collective.GATHER
              || collective == Collective.SCATTER
              || collective == Collective.ALLGATHER;
      Operand one = scatters ? operation.output() : operation.input();
      Operand many = scatters ? operation.input() : operation.output();
      int ownAccess = scatters ? Operand.WRITE : Operand.READ;
      if (own != IN_PLACE) {
        bind(one, scatters ? "recvbuf" : "sendbuf", own, ownAccess, ownCount, 1, ownType);
      }
      if (toAll || isRoot(communicator, root)) {
        String name = scatters ? "sendbuf" : "recvbuf";
        int access = scatters ? Operand.READ : Operand.WRITE | (own == IN_PLACE ? Operand.READ : 0);
        if (regular) {
          bind(many, name, all, access, count, size, type);
        } else {
          bindDisplaced(many, all, access, size, counts, displs, type);
        }
        if (own == IN_PLACE) {
          one.alias(many, rank);
        } else {
          long sent = scatters ? many.bytes(rank) : one.bytes();
          long capacity = scatters ? one.bytes() : many.bytes(rank);
          if (!toAll && sent < capacity && capacity <= SHORT_BYTES) {
            operation.output().shortenOwn(scatters ? 0 : rank, sent);
          } else {
            checkOwnBlock(sent, capacity);
          }
          separate(operation);
        }
      } else if (own == IN_PLACE && regular) {
        bind(one, "buf", all, ownAccess, count, 1, type);
      } else if (own == IN_PLACE) {
        throw new Failure(
            ErrorClass.ARG,
            "only the root, rank "
                + root
                + ", works in place; call the overload that takes one count");
      }
      boolean hasAll = toAll || root == rank;
      long bytes =
          regular ? (hasAll ? many.bytes(rank) : one.bytes()) : toAll ? meanBlock(many, size) : 0;
      communicator.prepare(operation, collective, root, bytes, null);
      return comm.submit(operation, form);
    } catch (Failure failure) {
      throw RefusedCollectives.raise(comm, call, form, place, collective, root, failure);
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
      int size = comm.live().peers().size();
      bind(operation.input(), "sendbuf", sendbuf, Operand.READ, sendcount, size, sendtype);
      bind(operation.output(), "recvbuf", recvbuf, Operand.WRITE, recvcount, size, recvtype);
      return exchange(comm, form, Collective.ALLTOALL, operation);
    } catch (Failure failure) {
      throw RefusedCollectives.raise(comm, call, form, place, Collective.ALLTOALL, 0, failure);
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
      int size = comm.live().peers().size();
      bindDisplaced(operation.input(), sendbuf, Operand.READ, size, sendcounts, sdispls, sendtype);
      bindDisplaced(
          operation.output(), recvbuf, Operand.WRITE, size, recvcounts, rdispls, recvtype);
      return exchange(comm, form, Collective.ALLTOALLV, operation);
    } catch (Failure failure) {
      throw RefusedCollectives.raise(comm, call, form, place, Collective.ALLTOALLV, 0, failure);
    }
  }

  /** Takes the API's own datatypes, and how to find their handles, so that it copies no array. */
  public static <X extends Exception, T> RequestHandle<X> allToAllw(
      CommHandle<X> comm,
      String call,
      Form form,
      @Nullable Object sendbuf,
      int[] sendcounts,
      int[] sdispls,
      T @Nullable [] sendtypes,
      @Nullable Object recvbuf,
      int[] recvcounts,
      int[] rdispls,
      T @Nullable [] recvtypes,
      Function<T, TypeHandle> handleOf)
      throws X {
    int place = RefusedCollectives.place(comm);
    try (Operation operation = MpiState.begin(call)) {
      int size = comm.live().peers().size();
      bindDisplaced(
          operation.input(),
          sendbuf,
          Operand.READ,
          size,
          sendcounts,
          sdispls,
          TypeHandle.MISSING,
          sendtypes,
          handleOf);
      bindDisplaced(
          operation.output(),
          recvbuf,
          Operand.WRITE,
          size,
          recvcounts,
          rdispls,
          TypeHandle.MISSING,
          recvtypes,
          handleOf);
      return exchange(comm, form, Collective.ALLTOALLW, operation);
    } catch (Failure failure) {
      throw RefusedCollectives.raise(comm, call, form, place, Collective.ALLTOALLW, 0, failure);
    }
  }

  private static <X extends Exception> RequestHandle<X> exchange(
      CommHandle<X> comm, Form form, Collective collective, Operation operation) {
    Communicator communicator = comm.live();
    long own = 0;
    if (!communicator.isInter()) {
      int rank = communicator.team().rank();
      own = operation.input().bytes(rank);
      checkOwnBlock(own, operation.output().bytes(rank));
    }
    separate(operation);
    communicator.prepare(
        operation, collective, 0, collective == Collective.ALLTOALL ? own : 0, null);
    return comm.submit(operation, form);
  }

  private static boolean isRoot(Communicator communicator, int root) {
    Arguments.requireRank(root, communicator.size, ErrorClass.ROOT, "the root");
    return root == communicator.rank;
  }

  private static void checkOwnBlock(long sent, long received) {
    if (sent != received) {
      throw new Failure(
          sent > received ? ErrorClass.TRUNCATE : ErrorClass.COUNT,
          ("this rank's own block is %s bytes as sent but %s as received; pass counts for"
                  + " one rank's block that match")
              .formatted(sent, received));
    }
  }

  private static long meanBlock(Operand blocks, int size) {
    return (blocks.bytes() + size - 1) / size;
  }
}
