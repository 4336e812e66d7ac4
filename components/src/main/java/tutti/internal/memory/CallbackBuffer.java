package tutti.internal.memory;

import java.lang.annotation.Native;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;

/**
 * A message's bytes that a transport reaches only by calling back into Java, through callback.c. It
 * stands in place of an array, with the offset {@link #AT}. A send reads each byte once, in order.
 * A receive writes them in any order.
 */
public abstract class CallbackBuffer {
  /** The offset that goes with such a buffer. */
  @Native public static final long AT = -2;

  /** Native code reads it, and sets it if it cannot call {@link #move}. */
  private boolean failed;

  private @Nullable Throwable failure;

  /**
   * Returns whether {@link #move} would wait only for its own copies. Until then a transport should
   * let other messages pass. It neither waits nor throws.
   */
  public abstract boolean isReady();

  /** Does the work of {@link #move}. It is not called again once it has thrown. */
  protected abstract void copy(long offset, long address, long bytes);

  /**
   * Copies a range of a send to native memory, or a range of a receive from there. It keeps an
   * error for {@link #throwFailure}, and then copies no more.
   */
  public final void move(long offset, long address, long bytes) {
    try {
      if (!failed) {
        copy(offset, address, bytes);
      }
    } catch (RuntimeException | Error e) {
      failed = true;
      failure = e;
    }
  }

  /** Throws the error of a {@link #move}, if one has failed. */
  public final void throwFailure() {
    if (failure instanceof Error error) {
      throw error;
    } else if (failure != null) {
      throw (RuntimeException) failure;
    } else if (failed) {
      throw new Failure(
          ErrorClass.OTHER, "a thread had too little stack to move the message; raise -Xss");
    }
  }
}
