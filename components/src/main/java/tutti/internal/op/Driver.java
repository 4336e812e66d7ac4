package tutti.internal.op;

/** A module's part in an operation: moving the bytes. It counts no references. */
public interface Driver {
  /**
   * Starts the work, and arranges for {@link Operation#finish} to be called exactly once, now or
   * from a {@link Poller}. If it throws, nothing has started.
   */
  void start(Operation operation);

  /** Asks for an active operation to finish early. Most cannot. */
  default void cancel(Operation operation) {}
}
