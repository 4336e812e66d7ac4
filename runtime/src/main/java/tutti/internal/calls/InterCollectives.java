package tutti.internal.calls;

import static tutti.internal.calls.BufferArguments.bind;
import static tutti.internal.calls.Collectives.IN_PLACE;

import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.comm.Communicator;
import tutti.internal.comm.MessageDriver;
import tutti.internal.inter.InterPlans;
import tutti.internal.operand.Operand;
import tutti.internal.operation.Operation;
import tutti.internal.operation.ReductionCheck;
import tutti.internal.reduce.Reducer;
import tutti.spi.Collective;

/**
 * Checks and prepares the collectives whose arguments mean something else between two groups. A
 * root only sends or only receives, so the rooted overloads with one buffer are allowed here too.
 */
final class InterCollectives {
  private InterCollectives() {}

  static void bcast(
      Operation operation,
      Communicator communicator,
      @Nullable Object buf,
      int count,
      TypeHandle type,
      int root) {
    checkRoot(communicator, root);
    if (root != MessageDriver.PROC_NULL) {
      int access = root == InterPlans.ROOT ? Operand.READ : Operand.WRITE;
      bind(operation.output(), "buf", buf, access, count, 1, type);
    }
    communicator.prepare(operation, Collective.BCAST, root, 0, null);
  }

  /** Reduce and allreduce. */
  static void reduce(
      Operation operation,
      Communicator communicator,
      Collective collective,
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      TypeHandle type,
      Reducer reducer,
      int root) {
    boolean toAll = collective == Collective.ALLREDUCE;
    checkRoot(communicator, root);
    refuseInPlace(toAll && sendbuf == null && count > 0);
    if (root >= 0) {
      BufferArguments.bindSource(operation.input(), sendbuf, recvbuf, count, 1, type);
    }
    if (toAll || root == InterPlans.ROOT) {
      bind(operation.output(), "recvbuf", recvbuf, Operand.WRITE, count, 1, type);
    }
    BufferArguments.separate(operation);
    ReductionCheck.require(operation, reducer, /* alone= */ false);
    communicator.prepare(operation, collective, root, operation.input().bytes(), reducer);
  }

  /** See {@link Collectives#blocks}. */
  static void blocks(
      Operation operation,
      Communicator communicator,
      Collective collective,
      @Nullable Object own,
      int ownCount,
      TypeHandle ownType,
      @Nullable Object all,
      int count,
      int @Nullable [] counts,
      int @Nullable [] displs,
      TypeHandle type,
      int root) {
    boolean scatters = collective == Collective.SCATTER || collective == Collective.SCATTERV;
    boolean toAll = collective == Collective.ALLGATHER || collective == Collective.ALLGATHERV;
    boolean regular =
        collective == Collective.GATHER
            || collective == Collective.SCATTER
            || collective == Collective.ALLGATHER;
    checkRoot(communicator, root);
    if (root >= 0) {
      refuseInPlace(own == IN_PLACE && (toAll || !regular));
      Operand one = scatters ? operation.output() : operation.input();
      int access = scatters ? Operand.WRITE : Operand.READ;
      if (own == IN_PLACE) {
        bind(one, "buf", all, access, count, 1, type);
      } else {
        bind(one, scatters ? "recvbuf" : "sendbuf", own, access, ownCount, 1, ownType);
      }
    }
    if (toAll || root == InterPlans.ROOT) {
      Operand many = scatters ? operation.input() : operation.output();
      String name = scatters ? "sendbuf" : "recvbuf";
      int access = scatters ? Operand.READ : Operand.WRITE;
      int size = communicator.peers().size();
      if (regular) {
        bind(many, name, all, access, count, size, type);
      } else {
        BufferArguments.bindDisplaced(many, all, access, size, counts, displs, type);
      }
    }
    BufferArguments.separate(operation);
    communicator.prepare(operation, collective, root, 0, null);
  }

  static void refuseInPlace(boolean inPlace) {
    if (inPlace) {
      throw new Failure(
          ErrorClass.ARG,
          "an intercommunicator has no calls in place; pass a sendbuf and a recvbuf");
    }
  }

  private static void checkRoot(Communicator communicator, int root) {
    int size = communicator.peers().size();
    if ((root < 0 || root >= size) && root != InterPlans.ROOT && root != MessageDriver.PROC_NULL) {
      throw new Failure(
          ErrorClass.ROOT,
          "the root is "
              + root
              + "; pass MPI.ROOT at the root, MPI.PROC_NULL in the rest of its group, and in the other group its rank, from 0 to "
              + (size - 1));
    }
  }
}
