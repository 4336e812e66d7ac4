package tutti.internal.shm;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.job.Job;
import tutti.internal.memory.Memory;
import tutti.internal.pml.Completion;
import tutti.internal.pml.Connectable;
import tutti.internal.pml.LocalTransport;
import tutti.internal.progress.IdleStrategy;
import tutti.internal.progress.Progress;

/**
 * The Java half of the transport: the listener and buffer of each transfer in flight, by request
 * id.
 */
final class ShmTransport implements LocalTransport {
  private final Progress progress;
  private final Segments segments;
  private final Completion completion = new Completion();

  private @Nullable Listener[] listeners = {};
  private @Nullable Object[] buffers = {};
  private long[] capacities = {};
  private boolean disconnected;
  private @Nullable OtherJobs otherJobs;

  ShmTransport(Job job, Progress progress) {
    this.progress = progress;
    segments = new Segments(job);
  }

  @Override
  public void publish() {
    segments.publish();
  }

  @Override
  public @Nullable String attach() {
    String problem = segments.attach();
    if (problem == null) {
      grow();
    }
    return problem;
  }

  @Override
  public Connectable toOtherJobs(int serial) {
    if (otherJobs == null) {
      otherJobs = new OtherJobs(serial);
    }
    return otherJobs;
  }

  @Override
  public native long startSend(
      int process, long tag, @Nullable Object buffer, int type, long at, long bytes, int mode);

  @Override
  public native long startReceive(
      int process,
      long tag,
      long mask,
      @Nullable Object buffer,
      int type,
      long at,
      long capacity,
      int mode);

  @Override
  public native long awaitMessage(int process, long tag, long mask);

  @Override
  public long sizeOf(long summary) {
    long bytes = summary & Shm.SIZE_BITS;
    return bytes < Shm.SIZE_BITS ? bytes : Shm.lastBytes();
  }

  @Override
  public native void setEagerLimit(int bytes);

  @Override
  public boolean send(
      int process,
      long tag,
      @Nullable Object array,
      long at,
      long bytes,
      boolean synchronous,
      Listener listener) {
    int type = Memory.typeOf(array, 0, false);
    long result = Shm.send(process, tag, array, type, at, bytes, synchronous);
    if (result < 0) {
      track(result, array, 0, listener);
    }
    return result >= 0;
  }

  @Override
  public long receive(
      int process,
      long tag,
      long mask,
      @Nullable Object array,
      long at,
      long capacity,
      Listener listener) {
    int type = Memory.typeOf(array, 0, true);
    return track(
        Shm.receive(process, tag, mask, 0, array, type, at, capacity), array, capacity, listener);
  }

  @Override
  public void receiveMatched(
      long message, @Nullable Object array, long at, long capacity, @Nullable Listener listener) {
    int type = Memory.typeOf(array, 0, true);
    track(Shm.receive(-1, 0, 0, message, array, type, at, capacity), array, capacity, listener);
  }

  private long track(
      long unfinished, @Nullable Object array, long capacity, @Nullable Listener listener) {
    if (unfinished == DECLINED) {
      throw noMemory();
    }
    listeners[(int) ~unfinished] = listener;
    keep(~unfinished, array, capacity);
    return ~unfinished;
  }

  @Override
  public void keep(long requestId, @Nullable Object buffer, long capacity) {
    buffers[(int) requestId] = buffer;
    capacities[(int) requestId] = capacity;
    if (requestId == listeners.length - 1) {
      grow();
    }
  }

  @Override
  public long redirect(long requestId, Object array, long at) {
    long received = Shm.redirect((int) requestId, array, Memory.typeOf(array, 0, true), at);
    buffers[(int) requestId] = array;
    return received;
  }

  @Override
  public void listen(long requestId, Listener listener) {
    listeners[(int) requestId] = listener;
    long result = Shm.report((int) requestId);
    if (result >= 0) {
      deliver(result);
    }
  }

  @Override
  public long await(long requestId) {
    long summary = Shm.await((int) requestId, buffers[(int) requestId]);
    if (summary >= 0) {
      buffers[(int) requestId] = null;
    }
    return summary;
  }

  /**
   * Request ids are reused before new ones are made, so the tables grow when their last is used.
   */
  private void grow() {
    int capacity = Math.max(32, 2 * listeners.length);
    @Nullable Listener[] moreListeners = Arrays.copyOf(listeners, capacity);
    @Nullable Object[] moreBuffers = Arrays.copyOf(buffers, capacity);
    capacities = Arrays.copyOf(capacities, capacity);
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
  public void cancel(long requestId) {
    Shm.cancel((int) requestId);
  }

  @Override
  public @Nullable Completion probe(long tag, long mask, boolean remove) {
    long summary = Shm.probe(tag, mask, remove);
    if (summary < 0) {
      return null;
    }
    completion.bytes = sizeOf(summary);
    completion.tag = Shm.lastTag();
    completion.message = Shm.lastMessage();
    return completion;
  }

  @Override
  public boolean pump() {
    return Shm.pump();
  }

  @Override
  public boolean poll() {
    return deliver(Shm.poll(progress.waiting.localMode()));
  }

  /**
   * Tells the listeners what a poll has found, and returns whether anything moved. It is one long
   * method, so that HotSpot compiles it once and not inside each loop that waits.
   */
  private boolean deliver(long first) {
    long result = first;
    boolean moved = result != Shm.NOTHING;
    while (result >= 0) {
      int requestId = (int) (result >> Shm.ID_SHIFT);
      int status = (int) result >> Shm.STATUS_SHIFT & Shm.STATUS_BITS;
      Listener listener = listeners[requestId];
      listeners[requestId] = null;
      buffers[requestId] = null;
      completion.received = status != Shm.SENT;
      completion.cancelled = status == Shm.CANCELLED;
      completion.truncated = status == Shm.TRUNCATED;
      completion.aborted = status == Shm.ABORTED;
      if (completion.received) {
        completion.tag = Shm.lastTag();
        completion.bytes = sizeOf(result);
        completion.capacity = capacities[requestId];
        assert completion.bytes <= completion.capacity
            : "receive "
                + requestId
                + " of tag "
                + completion.tag
                + " got "
                + completion.bytes
                + " bytes, but holds "
                + completion.capacity;
      }
      if (listener != null) {
        listener.completed(completion);
      }
      result = (result & Shm.MORE) == 0 ? Shm.NOTHING : Shm.poll(IdleStrategy.POLL);
    }
    if (result == Shm.NO_MEMORY) {
      throw noMemory();
    }
    // After disconnect, messages are received into an empty buffer, which completes their sends.
    for (Completion found; disconnected && (found = probe(0, 0, true)) != null; moved = true) {
      receiveMatched(found.message, null, 0, 0, null);
    }
    return moved;
  }

  @Override
  public void disconnect() {
    disconnected = true;
    for (int requestId = 0; requestId < listeners.length; requestId++) {
      if (listeners[requestId] != null) {
        Shm.cancel(requestId);
      }
    }
    poll();
  }

  @Override
  public boolean isDisconnected() {
    return !disconnected || !Shm.isSending();
  }

  @Override
  public void close() {
    segments.close();
    if (otherJobs != null) {
      otherJobs.close();
    }
  }
}
