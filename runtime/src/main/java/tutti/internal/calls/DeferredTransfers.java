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
 * at first only noted here, and a wait for it is one native call. Whatever enters the runtime by
 * another way first turns all such transfers into operations, so no other code meets one.
 *
 * <p>The runtime's lock guards all of this.
 */
final class DeferredTransfers implements Runnable {
  static final DeferredTransfers ALL = new DeferredTransfers();

  /** The slot of a request whose transfer is not deferred. */
  static final byte NO_SLOT = -1;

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

  /** Filled in the order of the starts, and from the beginning again once all are vacant. */
  private final Slot[] slots = new Slot[Byte.MAX_VALUE];

  private int end;
  private int count;

  /** Known from the first deferred transfer on. A stale null only costs time. */
  private @Nullable Progress progress;

  private DeferredTransfers() {
    for (int i = 0; i < slots.length; i++) {
      slots[i] = new Slot();
    }
  }

  /** Returns the request of an unfinished transfer, whose buffer the transport keeps. */
  <X extends Exception> RequestHandle<X> add(
      CommHandle<X> comm,
      FastMessages on,
      String call,
      boolean sends,
      long requestId,
      long bytes,
      int peer,
      int tag) {
    if (progress == null) {
      progress = on.progress;
      on.progress.onEntry(this);
    }
    if (end == slots.length) {
      adoptAll();
    }
    RequestHandle<X> request = new RequestHandle<>(comm, false, null);
    request.slot = (byte) end;
    Slot slot = slots[end++];
    count++;
    slot.request = request;
    slot.on = on;
    slot.call = call;
    slot.sends = sends;
    slot.requestId = requestId;
    slot.bytes = bytes;
    slot.peer = peer;
    slot.tag = tag;
    return request;
  }

  @Override
  public void run() {
    if (count > 0) {
      ThreadStack.requireSpace();
      adoptAll();
    }
  }

  /** If memory runs out, the rest stay deferred. */
  private void adoptAll() {
    for (int i = 0; i < end; i++) {
      Slot slot = slots[i];
      RequestHandle<?> request = slot.request;
      if (request != null && slot.on != null) {
        Operation operation =
            slot.on.adopt(slot.call, slot.sends, slot.requestId, slot.bytes, slot.peer, slot.tag);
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
  <A> @Nullable CallStatus tryWait(
      @Nullable RequestArrays<A, ?> arrays, A requests, boolean wantsStatus) {
    Progress entered = progress;
    if (entered == null || !entered.tryEnter()) {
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
        Slot slot = request.slot == NO_SLOT ? null : slots[request.slot];
        if (slot != null && slot.on != null) {
          LocalTransport transport = slot.on.transport;
          long summary = entered.blockingMode() == BLOCK ? transport.await(slot.requestId) : -1;
          if (summary < 0) {
            return null;
          }
          vacate(slot, request);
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
        entered.leaveFastPath();
      } catch (StackOverflowError e) {
        entered.lock.abandoned = true;
      }
    }
  }
}
