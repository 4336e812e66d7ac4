package tutti.internal.operation;

import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.pml.CommEndpoint;

/** What an {@link Operation} has received, and the transport's names for its receive. */
public final class MessageState {
  private int source;
  private int tag;
  private long postedReceive;
  private long matchedMessage;
  private @Nullable Driver delegate;

  /** What a send adds to its envelope. See {@link CommEndpoint#typeBits}. */
  public int typeCode;

  long delivered;
  boolean cancelled;

  MessageState() {}

  /** Forgets the last run. */
  void reset(long expectedBytes) {
    matched(CommEndpoint.ANY, CommEndpoint.ANY, expectedBytes);
    cancelled = false;
  }

  /** Records the message that a receive matched. */
  public void matched(int source, int tag, long bytes) {
    this.source = source;
    this.tag = tag;
    this.delivered = bytes;
  }

  /** Returns the error of a receive whose sender gave its message up. */
  Failure aborted() {
    return new Failure(
        ErrorClass.OTHER,
        ("the message from rank %s with tag %s is incomplete, since that rank could not read its"
                + " device memory; see the error of its send")
            .formatted(source, tag));
  }

  public int source() {
    return source;
  }

  public int tag() {
    return tag;
  }

  /** Returns the bytes of output delivered. */
  public long delivered() {
    return delivered;
  }

  public boolean isCancelled() {
    return cancelled;
  }

  /** Has another driver start and cancel a receive. That driver must take itself off again. */
  public void setDelegate(@Nullable Driver driver) {
    delegate = driver;
  }

  public @Nullable Driver delegate() {
    return delegate;
  }

  /** Keeps the request id by which the transport can cancel the receive. */
  public void setPostedReceive(long requestId) {
    postedReceive = requestId;
  }

  public long postedReceive() {
    return postedReceive;
  }

  /** Sets the transport's handle of the message to receive, which a matched probe has found. */
  public void setMatchedMessage(long handle) {
    matchedMessage = handle;
  }

  public long matchedMessage() {
    return matchedMessage;
  }
}
