package tutti.internal.calls;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.coll.CollectiveTraits;
import tutti.internal.coll.Neighbourhood;
import tutti.internal.comm.Communicator;
import tutti.internal.comm.MessageDriver;
import tutti.internal.datatype.Element;
import tutti.internal.inter.InterPlans;
import tutti.internal.operation.Operation;
import tutti.internal.reduce.Operator;
import tutti.internal.reduce.Reducer;
import tutti.spi.Collective;

/**
 * Takes this rank's part in a collective whose arguments it has refused. Its peers may have entered
 * the call, and would otherwise wait for it, or match its next one. So the call runs in the
 * background with no data, as one that has failed.
 *
 * <p>That holds for any bad argument of a call with a root, and for a bad count in the others. Any
 * other refusal takes no place in the communicator's order, so that the rank can call again.
 */
final class RefusedCollectives {
  private RefusedCollectives() {}

  /**
   * Returns the sequence number of this rank's last collective, which the others take as {@code
   * place}.
   */
  static int place(CommHandle<?> comm) {
    Communicator on = comm.communicator;
    return on == null ? -1 : on.sequence();
  }

  /**
   * Returns the exception for a call, and takes this rank's part in it unless the call has already
   * done so, as a change from {@code place} shows.
   */
  static <X extends Exception> X raise(
      CommHandle<X> comm,
      String call,
      Form form,
      int place,
      Collective collective,
      int root,
      Failure failure)
      throws X {
    return raise(
        comm, call, form, place, collective, root, OpHandle.MISSING, TypeHandle.MISSING, failure);
  }

  /** Does the same for a reduction. */
  static <X extends Exception> X raise(
      CommHandle<X> comm,
      String call,
      Form form,
      int place,
      Collective collective,
      int root,
      OpHandle op,
      TypeHandle type,
      Failure failure)
      throws X {
    boolean rooted = collective == Collective.REDUCE || CollectiveTraits.mayBeShort(collective);
    if (mustTakePart(comm, place, rooted, failure)) {
      try (Operation operation = MpiState.begin(call)) {
        Communicator on = comm.live();
        boolean remote =
            on.isInter() && (root == InterPlans.ROOT || root == MessageDriver.PROC_NULL);
        // Without a root, this rank cannot tell who waits for it.
        if (remote || (root >= 0 && root < on.peers().size())) {
          Reducer reducer = CollectiveTraits.reduces(collective) ? likelyReducer(op, type) : null;
          on.prepare(operation, collective, root, 0, reducer);
          start(on, operation, form, failure);
        }
      } catch (Failure unable) {
        failure.addSuppressed(unable);
      }
    }
    return comm.raise(call, failure);
  }

  /** Does the same for a neighbourhood collective. */
  static <X extends Exception> X raiseAmongNeighbours(
      CommHandle<X> comm, String call, Form form, int place, Collective shape, Failure failure)
      throws X {
    if (mustTakePart(comm, place, false, failure) && comm.topology() != null) {
      try (Operation operation = MpiState.begin(call)) {
        Neighbourhood around = NeighborCollectives.neighbours(comm);
        comm.live().prepareAmong(around, operation, shape);
        start(comm.live(), operation, form, failure);
      } catch (Failure unable) {
        failure.addSuppressed(unable);
      }
    }
    return comm.raise(call, failure);
  }

  /**
   * Returns whether this rank must still take part. It need not if the error ends the job, which an
   * unchecked exception never does.
   */
  private static boolean mustTakePart(
      CommHandle<?> comm, int place, boolean rooted, Failure failure) {
    boolean ofCount =
        failure.errorClass() == ErrorClass.COUNT || failure.errorClass() == ErrorClass.TRUNCATE;
    boolean survives =
        !comm.isFatal()
            || failure.errorClass() == ErrorClass.ARRAY_BOUNDS
            || failure.errorClass() == ErrorClass.BUFFER_BOUNDS
            || failure.errorClass() == ErrorClass.ILLEGAL_ARGUMENT;
    return (rooted || ofCount) && survives && place >= 0 && place(comm) == place;
  }

  /**
   * Returns the call's reducer, or if its op or type is refused, the most alike that there is. The
   * algorithm depends on whether the op is the user's, and on whether it is exact.
   */
  private static @Nullable Reducer likelyReducer(OpHandle op, TypeHandle type) {
    TypeHandle ints = TypeHandle.predefined(op, Element.INT, Element.INT);
    for (TypeHandle each : List.of(type, ints)) {
      for (OpHandle how : List.of(op, new OpHandle(Operator.SUM))) {
        try {
          return how.reducer(each);
        } catch (Failure refused) {
          // The next is less alike.
        }
      }
    }
    return null;
  }

  /** Of a persistent request, the peers' first run fails. */
  private static void start(Communicator on, Operation operation, Form form, Failure failure) {
    Communicator own = form == Form.PERSISTENT_COLLECTIVE ? on.isolate(operation) : null;
    operation.start(failure);
    if (own != null) {
      own.release();
    }
  }
}
