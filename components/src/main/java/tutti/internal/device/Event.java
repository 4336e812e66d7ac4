package tutti.internal.device;

/**
 * A point in one of the program's streams, behind the work that was queued there when {@link
 * Device#record} made it. One thread at a time uses an event, and none after closing it.
 */
public interface Event extends AutoCloseable {
  /**
   * Returns whether that work is over, without waiting. It never throws: an event that has failed
   * is reached, and {@link Stream#waitFor} throws its error.
   */
  boolean reached();

  /** Throws the error of that work, if it has been {@link #reached} and has failed. */
  void throwIfFailed();

  /** Frees the event. Streams that were told to wait for it still do. Never throws. */
  @Override
  void close();
}
