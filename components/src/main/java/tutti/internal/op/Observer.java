package tutti.internal.op;

/**
 * Watches the program's calls, and the operations that they start, but none that the runtime starts
 * for itself. Every method runs under the runtime's lock. Only {@link #starting} may throw.
 */
public interface Observer {
  /** Hears that a thread has taken the lock for a call. No argument has been checked yet. */
  default void entered(Visit visit) {}

  /**
   * Hears that a bound operation is about to start. A failure thrown here is the call's, and the
   * operation does not start.
   */
  default void starting(Visit visit, Operation operation) {}

  /** Hears that an operation has delivered its results, in any thread's call or in none. */
  default void finished(Operation operation) {}

  /** Hears that a wait or a test has completed an operation's request. */
  default void collected(Visit visit, Operation operation) {}

  /**
   * Hears that the program has given an operation up, which may still be active. Once it has also
   * finished, the same object will stand for another.
   */
  default void disposed(Operation operation) {}

  /** Hears that a call is about to return or throw. */
  default void leaving(Visit visit) {}

  /**
   * Hears that every rank has reached Finalize, and that what could finish has. Ranks may still
   * communicate, and observers hear this in the same order on each.
   */
  default void finalizing() {}
}
