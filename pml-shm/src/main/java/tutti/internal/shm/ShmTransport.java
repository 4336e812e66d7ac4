package tutti.internal.shm;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.job.Job;
import tutti.internal.memory.Memory;
import tutti.internal.op.IdleStrategy;
import tutti.internal.op.Progress;
import tutti.internal.pml.LocalTransport;
import tutti.internal.pml.Outcome;

/** The Java half of the transport: what each transfer in flight needs kept, by its ticket. */
final class ShmTransport implements LocalTransport {
  private final Progress progress;
  private final Segments segments;
  private final Outcome outcome = new Outcome();

  /** By process plus one: its index among the host's. So any process, -1, gives any peer, -1. */
  private final int[] peers;

  private @Nullable Listener[] listeners = {};
  private @Nullable Object[] buffers = {};
  private long[] rooms = {};
  private int inFlight;
  private boolean disconnected;

  ShmTransport(Job job, Progress progress) {
    this.progress = progress;
    int[] processes = job.localProcesses();
    peers = new int[processes[processes.length - 1] + 2];
    peers[0] = -1;
    for (int peer = 0; peer < processes.length; peer++) {
      peers[processes[peer] + 1] = peer;
    }
    segments = new Segments(job);
  }

  @Override
  public void publish() {
    segments.publish();
  }

  @Override
  public @Nullable String attach() {
    return segments.attach();
  }

  @Override
  public boolean trySend(int process, long tag, Object buffer, int type, long bytes) {
    return Shm.trySend(peers[process + 1], tag, buffer, type, bytes);
  }

  @Override
  public boolean send(
      int process,
      long tag,
      @Nullable Object array,
      long at,
      long bytes,
      boolean synchronous,
      Listener listener) {
    if (inFlight == listeners.length) {
      grow();
    }
    int type = Memory.typeOf(array, 0, false);
    int ticket = Shm.send(peers[process + 1], tag, array, type, at, bytes, synchronous);
    if (ticket == Shm.NOTHING) {
      return true;
    }
    if (ticket == Shm.NO_MEMORY) {
      throw noMemory();
    }
    inFlight++;
    buffers[ticket] = array;
    listeners[ticket] = listener;
    return false;
  }

  @Override
  public long tryReceive(
      int process, long tag, long mask, Object buffer, int type, long room, int mode) {
    return startReceive(process, tag, mask, 0, buffer, type, 0, room, mode);
  }

  @Override
  public long receive(
      int process,
      long tag,
      long mask,
      @Nullable Object array,
      long at,
      long room,
      Listener listener) {
    int type = Memory.typeOf(array, 0, true);
    long ticket = ~startReceive(process, tag, mask, 0, array, type, at, room, IdleStrategy.POLL);
    listeners[(int) ticket] = listener;
    return ticket;
  }

  @Override
  public void receiveClaimed(
      long message, @Nullable Object array, long at, long room, @Nullable Listener listener) {
    int type = Memory.typeOf(array, 0, true);
    long ticket = ~startReceive(-1, 0, 0, message, array, type, at, room, IdleStrategy.POLL);
    listeners[(int) ticket] = listener;
  }

  /** Returns as {@link #tryReceive}. */
  private long startReceive(
      int process,
      long tag,
      long mask,
      long claimed,
      @Nullable Object buffer,
      int type,
      long at,
      long room,
      int mode) {
    if (inFlight == listeners.length) {
      grow();
    }
    long result = Shm.receive(peers[process + 1], tag, mask, claimed, buffer, type, at, room, mode);
    if (result >= 0) {
      return result;
    }
    if (result == Shm.NO_MEMORY) {
      throw noMemory();
    }
    int ticket = (int) (Shm.FIRST_TICKET - result);
    inFlight++;
    buffers[ticket] = buffer;
    rooms[ticket] = room;
    return ~ticket;
  }

  @Override
  public void listen(long ticket, Listener listener) {
    listeners[(int) ticket] = listener;
  }

  /** Tickets are reused before new ones are made, so none is above the number in flight. */
  private void grow() {
    int capacity = Math.max(32, 2 * inFlight);
    @Nullable Listener[] moreListeners = Arrays.copyOf(listeners, capacity);
    @Nullable Object[] moreBuffers = Arrays.copyOf(buffers, capacity);
    rooms = Arrays.copyOf(rooms, capacity);
    if (!Shm.grow(moreBuffers, capacity)) {
      throw noMemory();
    }
    listeners = moreListeners;
    buffers = moreBuffers;
  }

  private static Failure noMemory() {
    return new Failure(
        ErrorClass.NO_MEM,
        "no memory is left for messages inside this host; give the rank more, or receive messages sooner");
  }

  @Override
  public void cancel(long ticket) {
    Shm.cancel((int) ticket);
  }

  @Override
  public long awaitMessage(int process, long tag, long mask, int mode) {
    return Shm.probe(peers[process + 1], tag, mask, false, mode);
  }

  @Override
  public long matchedTag() {
    return Shm.lastTag();
  }

  @Override
  public @Nullable Outcome probe(long tag, long mask, boolean claim) {
    long bytes = Shm.probe(-1, tag, mask, claim, IdleStrategy.POLL);
    if (bytes < 0) {
      return null;
    }
    outcome.bytes = bytes;
    outcome.tag = Shm.lastTag();
    outcome.message = Shm.lastMessage();
    return outcome;
  }

  @Override
  public boolean pump() {
    return Shm.pump();
  }

  @Override
  public boolean poll() {
    int result = Shm.poll(progress.localMode());
    if (result < 0) {
      if (result == Shm.NO_MEMORY) {
        throw noMemory();
      }
      if (disconnected) {
        dropUnreceived();
      }
      return result == Shm.MOVED;
    }
    while (true) {
      complete(result >> Shm.TICKET_SHIFT, result & Shm.STATUS_BITS);
      if ((result & Shm.MORE) == 0 || (result = Shm.poll(IdleStrategy.POLL)) < 0) {
        return true;
      }
    }
  }

  private void complete(int ticket, int status) {
    Listener listener = listeners[ticket];
    listeners[ticket] = null;
    buffers[ticket] = null;
    inFlight--;
    outcome.received = status != Shm.SENT;
    outcome.cancelled = status == Shm.CANCELLED;
    outcome.truncated = status == Shm.TRUNCATED;
    if (outcome.received) {
      outcome.tag = Shm.lastTag();
      outcome.bytes = Shm.lastBytes();
      outcome.room = rooms[ticket];
    }
    if (listener != null) {
      listener.completed(outcome);
    }
  }

  @Override
  public void disconnect() {
    disconnected = true;
    for (int ticket = 0; ticket < listeners.length; ticket++) {
      if (listeners[ticket] != null) {
        Shm.cancel(ticket);
      }
    }
    dropUnreceived();
  }

  /** Receives them into no room, which frees their senders. */
  private void dropUnreceived() {
    for (Outcome found = probe(0, 0, true); found != null; found = probe(0, 0, true)) {
      receiveClaimed(found.message, null, 0, 0, null);
    }
  }

  @Override
  public boolean isDisconnected() {
    return !disconnected || !Shm.isSending();
  }

  @Override
  public void close() {
    segments.close();
  }
}
