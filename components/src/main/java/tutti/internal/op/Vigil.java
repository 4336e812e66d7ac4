package tutti.internal.op;

import org.jspecify.annotations.Nullable;

/** Hears of waits that have gone to sleep, and of tests. It runs under the runtime's lock. */
public interface Vigil {
  /**
   * Hears that the current thread is about to nap. It must not throw or wait.
   *
   * @param since {@link System#nanoTime} when this wait last saw anything move
   * @param operation the one operation waited for, if there is just one
   * @param owner with the peer and tag, what {@link Progress#advanceFor} was given
   */
  void napping(
      long since, @Nullable Operation operation, @Nullable Retained owner, int peer, int tag);

  /** Hears that the nap is over. */
  default void woke() {}

  /** Hears what {@link Progress#testFor} was given. It must not throw, wait or allocate. */
  default void testing(@Nullable Retained owner, int peer, int tag) {}

  /** Hears that it may no longer use the transport. */
  default void dismissed() {}
}
