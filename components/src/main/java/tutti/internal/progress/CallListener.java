package tutti.internal.progress;

import org.jspecify.annotations.Nullable;

/**
 * Hears the calls of a rank that may hang in a loop of tests. Unlike an {@link CallObserver}, it
 * hears them from outside the runtime's lock and all observers, and leaves the fast paths on.
 */
public interface CallListener {
  /** Hears that the current thread begins a call that communicates. */
  void entering(String call);

  /** Hears what {@link Waiting#testFor} was given in that call. */
  void testing(@Nullable RefCounted owner, int peer, int tag);

  /** Hears that the current thread has let go of the lock as some call ends. */
  void left();
}
