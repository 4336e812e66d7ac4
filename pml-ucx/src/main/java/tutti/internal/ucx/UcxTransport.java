package tutti.internal.ucx;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.job.Job;
import tutti.internal.memory.Block;
import tutti.internal.memory.BlockPool;
import tutti.internal.memory.CallbackBuffer;
import tutti.internal.pml.CommEndpoint;
import tutti.internal.pml.Completion;
import tutti.internal.pml.NetworkTransport;
import tutti.internal.pml.Rma;
import tutti.internal.progress.Progress;
import tutti.internal.ucx.Slots.Slot;

/**
 * The transport on UCP tag matching. Native memory goes to UCX as it is. A small piece of an array
 * goes through a bounce buffer, and a large one through the datatype in array_type.c or, over RDMA,
 * as in pipeline.h.
 */
final class UcxTransport implements NetworkTransport {
  private static final int BOUNCE_LIMIT = 2048;

  private record CompletedSend(Listener listener, @Nullable String error) {}

  private final BlockPool blocks;
  private final AdapterUse adapterUse;
  private final Endpoints endpoints;
  private final Completions completions = new Completions();
  private final Slots slots = new Slots(completions);
  private final Cancellations cancellations = new Cancellations(completions);
  private final Completion completion = new Completion();
  private final FlowControl flowControl;
  private final ArrayDeque<CompletedSend> completedSends = new ArrayDeque<>();
  private @Nullable UcxRma rma;
  private long receivesPosted;

  private UcxTransport(Job job, BlockPool blocks, AdapterUse adapterUse) {
    this.blocks = blocks;
    this.adapterUse = adapterUse;
    endpoints = new Endpoints(job);
    flowControl = new FlowControl(this, job.size());
  }

  static NetworkTransport open(Job job, BlockPool blocks, AdapterUse adapterUse) {
    int local = job.localProcesses().length;
    int status =
        Ucp.open(job.rank(), job.size(), local, CommEndpoint.SENDER_BITS, !adapterUse.registers());
    if (status == 0) {
      status = Ucp.createWorker();
    }
    if (status != 0) {
      throw new Failure(
          ErrorClass.OTHER,
          "UCX cannot start: " + Ucp.describe(status) + Prerequisites.likelyCause());
    }
    try {
      return new UcxTransport(job, blocks, adapterUse);
    } catch (RuntimeException | Error e) {
      Ucp.close();
      throw e;
    }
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
    cancellations.flush();
    return flowControl.send(process, tag, array, at, bytes, synchronous, listener);
  }

  /** Does {@link #send}, whatever the peer's backlog. */
  boolean start(
      int process,
      long tag,
      @Nullable Object array,
      long at,
      long bytes,
      boolean synchronous,
      Listener listener) {
    long endpoint = endpoints.to(process);
    Slot slot = slots.next();
    Block bounce = null;
    if (array != null && bytes <= BOUNCE_LIMIT) {
      bounce = blocks.acquire(bytes);
      bounce.load(array, at, bytes);
    } else if (at == CallbackBuffer.AT && !Ucp.takesCallback(bytes)) {
      bounce = copyOf((CallbackBuffer) Objects.requireNonNull(array), bytes);
    }
    long request =
        bounce != null
            ? Ucp.send(endpoint, tag, null, bounce.address(), bytes, synchronous, slot.number)
            : Ucp.send(endpoint, tag, array, at, bytes, synchronous, slot.number);
    return !track(request, slot, listener, bounce);
  }

  /** Only pieces can tell the receiver of a failure, so without them it must come first. */
  private Block copyOf(CallbackBuffer buffer, long bytes) {
    Block copy = blocks.acquire(bytes);
    try {
      buffer.move(0, copy.address(), bytes);
      buffer.throwFailure();
      return copy;
    } catch (RuntimeException | Error e) {
      blocks.release(copy);
      throw e;
    }
  }

  /**
   * Sends a copy synchronously. Returns as {@link #send}, for which it suffices that the bytes have
   * left.
   *
   * @param marker is called when a receive has matched
   */
  boolean startMarker(
      int process,
      long tag,
      @Nullable Object array,
      long at,
      long bytes,
      Listener marker,
      Listener listener) {
    long endpoint = endpoints.to(process);
    Slot matched = slots.next();
    slots.occupy(matched, marker, null);
    Slot left = slots.next();
    int status = Ucp.sendMarker(endpoint, tag, array, at, bytes, matched.number, left.number);
    if (status < 0) {
      slots.release(matched);
    }
    return !track(status, left, listener, null);
  }

  /** Has the next poll call the listener of a send that completed without UCX's callback. */
  void report(Listener listener, @Nullable String error) {
    completedSends.addLast(new CompletedSend(listener, error));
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
    return post(0, tag, mask, array, at, capacity, listener);
  }

  @Override
  public void receiveMatched(
      long message, @Nullable Object array, long at, long capacity, Listener listener) {
    post(message, 0, 0, array, at, capacity, listener);
  }

  private int post(
      long message,
      long tag,
      long mask,
      @Nullable Object array,
      long at,
      long capacity,
      Listener listener) {
    Slot slot = slots.next();
    Block bounce = array != null && capacity <= BOUNCE_LIMIT ? blocks.acquire(capacity) : null;
    long request =
        bounce != null
            ? Ucp.receive(message, tag, mask, null, bounce.address(), capacity, slot.number)
            : Ucp.receive(message, tag, mask, array, at, capacity, slot.number);
    track(request, slot, listener, bounce);
    slot.request = request;
    slot.sequence = receivesPosted++;
    slot.capacity = capacity;
    slot.array = array;
    slot.at = at;
    return slot.number;
  }

  /** Returns whether a transfer just started is still in flight. */
  private boolean track(long request, Slot slot, Listener listener, @Nullable Block bounce) {
    if (request > 0) {
      slots.occupy(slot, listener, bounce);
      return true;
    }
    if (bounce != null) {
      blocks.release(bounce);
    }
    if (request < 0) {
      throw new Failure(ErrorClass.OTHER, transferFailed((int) request));
    }
    return false;
  }

  static String transferFailed(int status) {
    return "UCX failed a transfer: "
        + Ucp.describe(status)
        + "; check that the peer is alive"
        + (System.getenv("UCX_LOG_LEVEL") == null
            ? ", and set UCX_LOG_LEVEL=diag to learn more"
            : "");
  }

  @Override
  public boolean poll() {
    cancellations.flush();
    boolean moved = !completions.isEmpty() || Ucp.progress() != 0;
    while (!completions.isEmpty()) {
      complete(slots.get(completions.pop(completion)));
      moved = true;
    }
    moved |= flowControl.release();
    for (CompletedSend send; (send = completedSends.pollFirst()) != null; moved = true) {
      completion.received =
          completion.cancelled = completion.truncated = completion.aborted = false;
      completion.error = send.error;
      send.listener.completed(completion);
    }
    return moved;
  }

  @Override
  public boolean pump() {
    cancellations.flush();
    boolean moved = Ucp.progress() != 0;
    return flowControl.release() || moved;
  }

  private void complete(Slot slot) {
    completion.received = slot.request != 0;
    completion.capacity = slot.capacity;
    if (slot.bounce != null) {
      if (slot.array != null && !completion.truncated && completion.bytes > 0) {
        slot.bounce.store(slot.array, slot.at, completion.bytes);
      }
      blocks.release(slot.bounce);
    }
    Listener listener = Objects.requireNonNull(slot.listener);
    slots.release(slot);
    listener.completed(completion);
  }

  @Override
  public void cancel(long requestId) {
    cancellations.add(slots.get((int) requestId));
  }

  @Override
  public @Nullable Completion probe(long tag, long mask, boolean remove) {
    if (!Ucp.probe(tag, mask, remove)) {
      return null;
    }
    completions.readProbed(completion);
    return completion;
  }

  @Override
  public void publish() {
    endpoints.publish();
  }

  @Override
  public String describe(int process) {
    return Lanes.of(endpoints.to(process)).describe();
  }

  @Override
  public List<String> warnings(int process) {
    return endpoints.warnings(process, adapterUse);
  }

  @Override
  public byte[] address() {
    return endpoints.address();
  }

  @Override
  public void admit(int process, byte[] address) {
    endpoints.admit(process, address);
  }

  @Override
  public void dismiss(int process) {
    endpoints.dismiss(process);
  }

  @Override
  public Rma rma(Progress progress) {
    if (rma == null) {
      rma = new UcxRma(progress, adapterUse.registers());
    }
    // A plain return would have the verifier load Rma during Init.
    return Rma.class.cast(rma);
  }

  @Override
  public void disconnect() {
    if (rma != null) {
      rma.disconnect();
    }
    cancelReceives();
    poll();
    flowControl.releaseAll();
    dropUnexpected();
    endpoints.close();
  }

  private void cancelReceives() {
    for (int number = 0; number < slots.capacity(); number++) {
      if (slots.get(number).request != 0) {
        cancel(number);
      }
    }
  }

  /** Receives unexpected messages into an empty buffer, which completes their sends. */
  private void dropUnexpected() {
    for (Completion found = probe(0, 0, true); found != null; found = probe(0, 0, true)) {
      receiveMatched(found.message, null, 0, 0, Listener.NONE);
    }
  }

  @Override
  public boolean isDisconnected() {
    return endpoints.areClosed() && (rma == null || rma.isDisconnected());
  }

  @Override
  public void close() {
    // Only a start-up that is given up leaves transfers in flight. Their listeners are not called.
    cancelReceives();
    cancellations.flush();
    if (rma != null) {
      rma.close();
    }
    Ucp.close();
    for (int number = 0; number < slots.capacity(); number++) {
      Block bounce = slots.get(number).bounce;
      if (bounce != null) {
        blocks.release(bounce);
      }
    }
  }
}
