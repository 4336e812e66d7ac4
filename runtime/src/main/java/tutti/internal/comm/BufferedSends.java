package tutti.internal.comm;

import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.operation.Operation;
import tutti.internal.operation.OperationPool;
import tutti.internal.progress.Progress;

/**
 * The driver of buffered sends. Each finishes at once, leaving a standard send of a native copy in
 * flight. The attached array is never written: only its length counts, as the limit on those
 * copies. Small messages do not count against it, since Open MPI sends those with no buffer.
 */
public final class BufferedSends implements CopyingSend, Operation.Listener {
  /** {@code MPI.BSEND_OVERHEAD}. */
  public static final int OVERHEAD = 128;

  /** The most bytes of a small message. Open MPI's limit is just below this over TCP. */
  private static final int SMALL = 64 << 10;

  private final Progress progress;
  private byte @Nullable [] attached;
  private long used;
  private int copies;

  public BufferedSends(OperationPool operations) {
    this.progress = operations.progress();
  }

  /** Sets the limit. */
  public void attach(byte @Nullable [] buffer) {
    progress.enter("attachBuffer");
    try {
      if (buffer == null || attached != null) {
        throw new Failure(
            ErrorClass.BUFFER,
            buffer == null
                ? "the buffer is null; pass a byte array"
                : "a buffer is already attached; detach it first");
      }
      attached = buffer;
    } finally {
      progress.leave();
    }
  }

  /** Waits for the copies to be sent, and returns the array. */
  public byte[] detach() {
    progress.enter("detachBuffer");
    try {
      for (long idle = 0; copies > 0; ) {
        idle = progress.waiting.advance(null, idle);
      }
      byte[] buffer = attached;
      if (buffer == null) {
        throw new Failure(ErrorClass.BUFFER, "no buffer is attached; call attachBuffer first");
      }
      attached = null;
      return buffer;
    } finally {
      progress.leave();
    }
  }

  @Override
  public void start(Operation operation) {
    long needed = bytesCharged(operation);
    if (copies > 0) {
      // Nothing else may move the copies of a rank that only sends.
      progress.waiting.pollWithoutWaiting();
    }
    for (boolean moved = true; moved && needed > available(); ) {
      moved = progress.poll();
    }
    if (needed > available()) {
      throw new Failure(
          ErrorClass.BUFFER,
          ("the message needs %s bytes of the attached buffer, which has %s free; pass"
                  + " MPI.attachBuffer a larger one")
              .formatted(needed, available()));
    }
    used += needed;
    copies++;
    CopyingSend.startCopy(operation, MessageDriver.SEND, this).dispose();
    operation.finish();
  }

  @Override
  public void finished(Operation copy) {
    used -= bytesCharged(copy);
    copies--;
  }

  private static long bytesCharged(Operation send) {
    long bytes = send.input().bytes();
    return bytes <= SMALL ? 0 : bytes + OVERHEAD;
  }

  private long available() {
    return attached == null ? 0 : attached.length - used;
  }
}
