package tutti.internal.pml;

import org.jspecify.annotations.Nullable;

/** What a transport reports of a transfer or a probe. The transport fills and reuses one. */
public final class Completion {
  /** Whether the transfer is a receive. */
  public boolean received;

  /** The sender's tag, if received. */
  public long tag;

  /** The bytes received or probed. */
  public long bytes;

  /** The size of the receive buffer. */
  public long capacity;

  /** The handle of a message that a matched probe removed. */
  public long message;

  public boolean cancelled;

  /** Whether the message was longer than the receive buffer. */
  public boolean truncated;

  /** Whether the sender's {@link tutti.internal.memory.CallbackBuffer} failed in the middle. */
  public boolean aborted;

  /** What else went wrong, in the transport's words. */
  public @Nullable String error;
}
