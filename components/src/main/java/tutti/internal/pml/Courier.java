package tutti.internal.pml;

/**
 * Active messages: they go to a numbered box of a process, with no receive posted and no tag
 * matched. A message is native memory whose first int is the box's number. Messages arrive whole
 * but in any order, and one for a box that is not open is dropped.
 */
public interface Courier {
  /** Takes a box's messages, from whichever wait finds them. */
  interface Box {
    /** Returns the address of room for the next message. */
    long room();

    /** Hears that the room holds a message. */
    void arrived();

    /** Hears that a message was lost, which may have been for this box. */
    void lost(String reason);
  }

  /** Opens a box for messages of up to so many bytes, and keeps it reachable until it is closed. */
  void open(int number, Box box, long mostBytes);

  /** Undoes {@link #open}. */
  void close(int number);

  /** Starts a send. Returns true if it is already complete, and the listener is not called. */
  boolean send(int process, long at, long bytes, Transport.Listener listener);
}
