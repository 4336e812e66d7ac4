package mpi;

import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.calls.Arguments;
import tutti.internal.calls.CallStatus;
import tutti.internal.datatype.Layout;

/** What a receive or probe found, or how another operation ended. */
public final class Status {
  private final int source;
  private final int tag;
  private final int error;
  private final int index;
  private long bytes;
  private boolean cancelled;

  /** It copies, since a blocking receive reuses its status. */
  Status(CallStatus status) {
    source = status.source;
    tag = status.tag;
    error = status.error;
    index = status.index;
    bytes = status.bytes;
    cancelled = status.cancelled;
  }

  static @Nullable Status orNull(@Nullable CallStatus status) {
    return status == null ? null : new Status(status);
  }

  static Status @Nullable [] orNull(CallStatus @Nullable [] statuses) {
    if (statuses == null) {
      return null;
    }
    Status[] wrapped = new Status[statuses.length];
    for (int i = 0; i < wrapped.length; i++) {
      wrapped[i] = new Status(statuses[i]);
    }
    return wrapped;
  }

  /** Returns the sender's rank. */
  public int getSource() {
    return source;
  }

  /** Returns the message's tag. */
  public int getTag() {
    return tag;
  }

  /** Returns the operation's error class, or {@link MPI#SUCCESS}. */
  public int getError() {
    return error;
  }

  /** Returns the request's index after a call for any or some requests, and otherwise 0. */
  public int getIndex() {
    return index;
  }

  /** Tells the source, the tag and the size, and any cancellation or error. */
  @Override
  public String toString() {
    return "Status[source %s, tag %s, %s bytes%s%s]"
        .formatted(
            source,
            tag,
            bytes,
            cancelled ? ", cancelled" : "",
            error == MPI.SUCCESS ? "" : ", " + ErrorClass.nameOf(error));
  }

  /** Returns the items received, or {@link MPI#UNDEFINED} if the last is incomplete. */
  public int getCount(Datatype datatype) throws MPIException {
    long size = layoutOf("Status.getCount", datatype).size();
    return size == 0 ? 0 : narrow(bytes % size == 0 ? bytes / size : -1);
  }

  /** Returns the primitive values received, or {@link MPI#UNDEFINED}. */
  public int getElements(Datatype datatype) throws MPIException {
    return narrow(layoutOf("Status.getElements", datatype).elementsIn(bytes));
  }

  /** Returns the primitive values received, however many. */
  public Count getElementsX(Datatype datatype) throws MPIException {
    long elements = layoutOf("Status.getElementsX", datatype).elementsIn(bytes);
    return new Count(elements < 0 ? MPI.UNDEFINED : elements);
  }

  /** Sets what {@link #getElements} returns. */
  public void setElements(Datatype datatype, int count) throws MPIException {
    set("Status.setElements", datatype, new Count(count));
  }

  /** Sets what {@link #getElementsX} returns. */
  public void setElementsX(Datatype datatype, Count count) throws MPIException {
    set("Status.setElementsX", datatype, count);
  }

  private void set(String call, Datatype datatype, Count count) throws MPIException {
    Calls.run(
        call,
        () -> {
          long elements = Arguments.present(count, ErrorClass.COUNT, "the count").getCount();
          if (elements < 0) {
            throw new Failure(ErrorClass.COUNT, "the count is " + elements + "; pass 0 or more");
          }
          bytes = Datatype.given(datatype).layout().bytesOfElements(elements);
        });
  }

  /** Returns whether the operation was cancelled before it took effect. */
  public boolean isCancelled() throws MPIException {
    Errors.requireRunning("Status.isCancelled");
    return cancelled;
  }

  /** Sets what {@link #isCancelled} returns. */
  public void setCancelled(boolean flag) throws MPIException {
    Errors.requireRunning("Status.setCancelled");
    cancelled = flag;
  }

  private static Layout layoutOf(String call, Datatype datatype) throws MPIException {
    Errors.requireRunning(call);
    try {
      return Datatype.given(datatype).layout();
    } catch (Failure failure) {
      throw Errors.raise(call, failure);
    }
  }

  private static int narrow(long count) {
    return count < 0 || count > Integer.MAX_VALUE ? MPI.UNDEFINED : (int) count;
  }
}
