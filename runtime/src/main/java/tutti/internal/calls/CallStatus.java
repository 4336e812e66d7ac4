package tutti.internal.calls;

import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.comm.MessageDriver;
import tutti.internal.operation.Operation;
import tutti.internal.pml.CommEndpoint;

/** What a receive or probe found, or how another operation ended. MPI lets a program change it. */
public final class CallStatus {
  /** Says "finished" where the caller asked for no status. */
  static final CallStatus UNWANTED = empty();

  public int source;
  public int tag;
  public long bytes;
  public boolean cancelled;
  public int error;

  /** After {@link PointToPoint#probe}, the {@link TypeHandle#code} of the send. */
  public byte typeCode;

  /** The request's index, after a call for any or some requests. */
  public int index;

  CallStatus(int source, int tag, long bytes) {
    this.source = source;
    this.tag = tag;
    this.bytes = bytes;
  }

  /** Returns the status of a request that is null or inactive. */
  static CallStatus empty() {
    return new CallStatus(CommEndpoint.ANY, CommEndpoint.ANY, 0);
  }

  /** Returns the status of a transfer with {@code PROC_NULL}. */
  static CallStatus ofProcNull() {
    return new CallStatus(MessageDriver.PROC_NULL, CommEndpoint.ANY, 0);
  }

  /** Describes a finished operation. Only a receive has a source and a size. */
  static CallStatus of(Operation operation) {
    int source = operation.message().source();
    CallStatus status =
        new CallStatus(
            source, operation.message().tag(), source < 0 ? 0 : operation.message().delivered());
    status.cancelled = operation.message().isCancelled();
    Throwable thrown = operation.failure();
    if (thrown != null) {
      status.error = thrown instanceof Failure failure ? failure.errorClass() : ErrorClass.OTHER;
    }
    return status;
  }

  CallStatus at(int index) {
    this.index = index;
    return this;
  }
}
