package tutti.internal.calls;

import static tutti.internal.progress.IdleStrategy.BLOCK;

import org.jspecify.annotations.Nullable;
import tutti.internal.comm.FastMessages;
import tutti.internal.jni.ThreadStack;
import tutti.internal.operation.Operation;
import tutti.internal.pml.CommEndpoint;
import tutti.internal.pml.LocalTransport;
import tutti.internal.progress.Progress;

/**
 * The fast path of requests. A non-blocking transfer that {@link FastPointToPoint} has started is
 * at first only noted here, and a wait for it is one native call. A call that enters by a general
 * path first turns all such transfers into operations, so the code there never meets one.
 *
 * <p>The runtime's lock guards all of this.
 */
final class DeferredTransfers implements Runnable {
  /** The slot of a request whose transfer is not deferred. */
  static final byte NO_SLOT = -1;

  /** A transfer that has ended keeps its buffer until its wait, so their sum is bounded. */
  private static final long MOST_BYTES = 4 << 20;

  /** What {@link FastMessages#adopt} needs. A slot is vacant if it has no request. */
  private static final class Slot {
    @Nullable RequestHandle<?> request;
    @Nullable FastMessages on;
    String call = "";
    boolean sends;
    long requestId;
    long bytes;
    int peer;
    int tag;
  }

  /** Null until a transfer is deferred. A stale null only costs time. */
  private static @Nullable DeferredTransfers made;

  private final Progress progress;

  /** Filled in the order of the starts, and from the beginning again once all are vacant. */
  private final Slot[] slots = new Slot[Byte.MAX_VALUE];

  private int end;
  private int count;
  private long totalBytes;

  private DeferredTransfers(Progress progress) {
    this.progress = progress;
    for (int i = 0; i < slots.length; i++) {
      slots[i] = new Slot();
    }
    progress.onEntry(this);
  }

  /** Returns the process's instance, whose next {@link #add} cannot fail. */
  static DeferredTransfers withSpace(Progress progress) {
    DeferredTransfers all = made;
    if (all == null) {
      all = new DeferredTransfers(progress);
      made = all;
    } else if (all.end == Byte.MAX_VALUE || all.totalBytes >= MOST_BYTES) {
      all.run();
    }
    return all;
  }

  /** Makes operations of all. The caller holds the lock. */
  static void adoptAll() {
    if (made != null) {
      made.run();
    }
  }

  /** Notes an unfinished transfer, whose buffer the transport keeps. */
  void add(
      RequestHandle<?> request,
      FastMessages on,
      String call,
      boolean sends,
      long requestId,
      long bytes,
      int peer,
      int tag) {
    request.slot = (byte) end;
    Slot slot = slots[end++];
    count++;
    totalBytes += bytes;
    slot.request = request;
    slot.on = on;
    slot.call = call;
    slot.sends = sends;
    slot.requestId = requestId;
    slot.bytes = bytes;
    slot.peer = peer;
    slot.tag = tag;
  }

  /** If memory runs out, the rest stay deferred. */
  @Override
  public void run() {
    if (count > 0) {
      ThreadStack.requireSpace();
    }
    for (int i = 0; i < end; i++) {
      Slot slot = slots[i];
      RequestHandle<?> request = slot.request;
      if (request != null && slot.on != null) {
        Operation operation =
            slot.on.adoptKept(
                slot.call, slot.sends, slot.requestId, null, slot.bytes, slot.peer, slot.tag);
        vacate(slot, request);
        request.follow(operation);
      }
    }
  }

  private void vacate(Slot slot, RequestHandle<?> request) {
    request.slot = NO_SLOT;
    slot.request = null;
    slot.on = null;
    if (--count == 0) {
      end = 0;
      totalBytes = 0;
    }
  }

  /**
   * Waits for requests and completes them, from the first on. It is one long method for the reason
   * that {@link FastPointToPoint} gives.
   *
   * @param arrays null if {@code requests} is a single {@link RequestHandle}
   * @return the last request's status, which is empty unless wanted, or null if the general path
   *     must do the rest
   */
  static <A> @Nullable CallStatus tryWait(
      @Nullable RequestArrays<A, ?> arrays, A requests, boolean wantsStatus) {
    DeferredTransfers all = made;
    if (all == null || !all.progress.tryEnter()) {
      return null;
    }
    try {
      int length = arrays == null ? 1 : arrays.checkedLength(requests);
      CallStatus status = CallStatus.UNWANTED;
      for (int i = 0; i < length; i++) {
        RequestHandle<?> request =
            arrays == null ? (RequestHandle<?>) requests : arrays.get(requests, i);
        if (request.hasOperation()) {
          return null;
        } else if (wantsStatus) {
          // It is made first, since nothing may fail once the message has been taken.
          status = request.status();
        }
        Slot slot = request.slot == NO_SLOT ? null : all.slots[request.slot];
        if (slot != null && slot.on != null) {
          LocalTransport transport = slot.on.transport;
          long summary =
              all.progress.blockingMode() == BLOCK ? transport.await(slot.requestId) : -1;
          if (summary < 0) {
            return null;
          }
          all.vacate(slot, request);
          if (wantsStatus && !slot.sends) {
            status.source = CommEndpoint.sourceOf(summary);
            status.tag = CommEndpoint.tagOf(summary);
            status.bytes = transport.sizeOf(summary);
          }
        }
        request.retire(false);
      }
      return status;
    } finally {
      try {
        all.progress.leaveFastPath();
      } catch (StackOverflowError e) {
        all.progress.lock.abandoned = true;
      }
    }
  }
}
