package tutti.internal.window;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.memory.Memory;
import tutti.internal.pml.ActiveMessages;
import tutti.internal.pml.CommEndpoint;
import tutti.internal.pml.Completion;
import tutti.internal.pml.ReservedTags;
import tutti.internal.pml.Transport;
import tutti.internal.progress.Poller;

/**
 * A window's active messages. It sends this rank's requests, and serves its peers' requests from
 * whichever wait polls them. The head of a fragment travels as an active message, and the tail of a
 * long one follows as a tagged message. Fragments are numbered, so that each peer's are handled in
 * the order sent.
 */
final class ActiveMessagePath implements ActiveMessages.Handler, Poller {
  private static final int MAX_POOLED = 16;

  /** Bounds the bytes that await one target's answer, and so the memory of fragments. */
  private static final long MAX_UNANSWERED_BYTES = 1 << 20;

  /** What a fragment counts towards that bound in addition to its bytes. */
  private static final long FRAGMENT_OVERHEAD = 8 << 10;

  private record LockWaiter(int rank, long ticket, boolean exclusive) {}

  /** A fragment that listens for the completion of its own transfers. */
  private final class Message extends Fragment implements Transport.Listener {
    private int peer;

    /** Its sends in flight, plus one while they are being started. */
    private int references;

    @Override
    public void completed(Completion completion) {
      Target target = window.targets[peer];
      String error = completion.error;
      if (!completion.received) {
        sending--;
        dropReference();
      } else if (error == null
          && activeMessages.serves(channel.context(), ActiveMessagePath.this)) {
        handleInOrder(this);
      } else {
        free();
      }
      if (error != null) {
        failAll(target, new Failure(ErrorClass.OTHER, error));
      }
    }

    void started(boolean complete) {
      if (!complete) {
        references++;
        sending++;
      }
    }

    void dropReference() {
      if (--references == 0) {
        release(this);
      }
    }
  }

  private final Window window;
  private final CommEndpoint channel;
  private final ActiveMessages activeMessages;
  private final ArrayDeque<Fragment> pool = new ArrayDeque<>();
  private final List<LockWaiter> waiters = new ArrayList<>();
  private int sending;

  ActiveMessagePath(Window window, CommEndpoint channel) {
    this.window = window;
    this.channel = channel;
    activeMessages = channel.router().activeMessages();
  }

  /** Starts to receive messages. Call it before any peer sends one. */
  void open() {
    activeMessages.open(channel.context(), this);
  }

  Fragment acquire() {
    Fragment fragment = pool.pollLast();
    return fragment != null ? fragment : new Message();
  }

  void release(Fragment fragment) {
    if (pool.size() < MAX_POOLED) {
      pool.addLast(fragment);
    } else {
      fragment.free();
    }
  }

  /** Queues an access behind the target's others. */
  void submit(Target target, WindowAccess access) {
    target.unsent.addLast(access);
    sendQueued(target);
  }

  private void sendQueued(Target target) {
    try {
      while (target.unansweredBytes < MAX_UNANSWERED_BYTES && !target.unsent.isEmpty()) {
        WindowAccess access = target.unsent.getFirst();
        Fragment fragment = acquire();
        if (target.unanswered.peekLast() != access) {
          target.unanswered.addLast(access);
        }
        if (access.fill(fragment)) {
          target.unsent.removeFirst();
        }
        target.unansweredBytes += FRAGMENT_OVERHEAD + fragment.bytes();
        send(target.rank, fragment);
      }
    } catch (Failure failure) {
      failAll(target, failure);
    }
  }

  /** Sends a fragment that has only a kind. */
  void sendControl(int rank, int kind) {
    Fragment fragment = acquire();
    fragment.reset(kind, 0, false, 0);
    send(rank, fragment);
  }

  private void send(int rank, Fragment fragment) {
    Message message = (Message) fragment;
    message.peer = rank;
    message.references = 1;
    int process = channel.process(rank);
    fragment.setEnvelope(
        channel.contexts()[rank], channel.rank(), window.targets[rank].reorderBuffer.number());
    long length = fragment.length();
    int head = (int) Math.min(length, activeMessages.mostBytesTo(process));
    try {
      message.started(activeMessages.send(process, fragment.address, head, message));
      if (head < length) {
        long tag = channel.tagTo(rank, ReservedTags.WINDOW_DATA, true);
        long at = fragment.address + head;
        message.started(
            channel.transport().send(process, tag, null, at, length - head, false, message));
      }
    } finally {
      message.dropReference();
    }
  }

  /** Fails all pending and future accesses to a target. */
  private static void failAll(Target target, Failure failure) {
    target.connectionFailure = failure;
    if (target.unsent.peekFirst() == target.unanswered.peekLast()) {
      target.unsent.pollFirst();
    }
    target.unanswered.addAll(target.unsent);
    target.unsent.clear();
    while (!target.unanswered.isEmpty()) {
      target.unanswered.removeFirst().finish(failure);
    }
  }

  @Override
  public void arrived(long address, int head) {
    Message message = (Message) acquire();
    Memory.copy(null, address, null, message.address, head);
    long tail = message.length() - head;
    if (tail == 0) {
      handleInOrder(message);
      return;
    }
    message.peer = message.sender();
    long tag = channel.tagFrom(message.peer, ReservedTags.WINDOW_DATA, true);
    channel
        .transport()
        .receive(
            channel.process(message.peer), tag, -1, null, message.address + head, tail, message);
  }

  private void handleInOrder(Fragment fragment) {
    Target from = window.targets[fragment.sender()];
    for (Fragment next = from.reorderBuffer.admit(fragment.number(), fragment);
        next != null;
        next = from.reorderBuffer.next()) {
      try {
        handle(from, next);
      } catch (Failure failure) {
        failAll(from, failure);
      } finally {
        release(next);
      }
    }
  }

  /** The lost message's sender is unknown, so any peer's sequence may have a gap. */
  @Override
  public void lost(String reason) {
    Failure failure = new Failure(ErrorClass.OTHER, reason);
    for (Target target : window.targets) {
      failAll(target, failure);
    }
  }

  private void handle(Target from, Fragment fragment) {
    switch (fragment.kind()) {
      case Fragment.POSTED -> from.posts++;
      case Fragment.COMPLETED -> from.completions++;
      case Fragment.DONE, Fragment.REFUSED -> handleAnswer(from, fragment);
      case Fragment.LOCK -> {
        boolean exclusive = fragment.argument() != 0;
        grantWhenFree(from.rank, window.segment.request(exclusive), exclusive);
      }
      case Fragment.AWAIT_SHARED -> grantWhenFree(from.rank, fragment.argument(), false);
      case Fragment.AWAIT_EXCLUSIVE -> grantWhenFree(from.rank, fragment.argument(), true);
      case Fragment.UNLOCK -> {
        window.segment.release(fragment.argument() != 0);
        sendControl(from.rank, Fragment.DONE);
      }
      default -> serve(from.rank, fragment);
    }
  }

  private void handleAnswer(Target from, Fragment answer) {
    from.unansweredBytes -= FRAGMENT_OVERHEAD + answer.bytes();
    if (from.connectionFailure == null && from.unanswered.getFirst().accept(answer)) {
      from.unanswered.removeFirst().finish(null);
    }
    sendQueued(from);
  }

  private void serve(int rank, Fragment request) {
    long base = request.baseIn(window.regions);
    Fragment answer = acquire();
    boolean inside = base != Regions.NONE;
    answer.reset(inside ? Fragment.DONE : Fragment.REFUSED, 0, request.fetches(), request.bytes());
    if (inside && request.kind() != Fragment.CHECK) {
      request.apply(0, base, window.segment, answer.payload());
    }
    send(rank, answer);
  }

  private void grantWhenFree(int rank, long ticket, boolean exclusive) {
    if (window.segment.isGranted(ticket, exclusive)) {
      sendControl(rank, Fragment.DONE);
      return;
    }
    if (waiters.isEmpty()) {
      window.progress.register(this);
    }
    waiters.add(new LockWaiter(rank, ticket, exclusive));
  }

  /**
   * Grants the lock to waiters, since a rank may have released it without a message. Origins that
   * took their tickets by RDMA wait here in no particular order.
   */
  @Override
  public boolean poll() {
    boolean moved = false;
    for (int i = waiters.size() - 1; i >= 0; i--) {
      LockWaiter waiter = waiters.get(i);
      if (window.segment.isGranted(waiter.ticket, waiter.exclusive)) {
        waiters.remove(i);
        sendControl(waiter.rank, Fragment.DONE);
        moved = true;
      }
    }
    if (moved && waiters.isEmpty()) {
      window.progress.unregister(this);
    }
    return moved;
  }

  /**
   * Waits until all sends have completed locally, so that they need no more polling by this rank.
   */
  void drain() {
    for (long idle = 0; sending > 0; ) {
      idle = window.progress.waiting.advance(null, idle);
    }
  }

  /** Stops, once no peer will send again. */
  void close() {
    drain();
    activeMessages.close(channel.context());
    for (Target target : window.targets) {
      target.reorderBuffer.clear(Fragment::free);
    }
    pool.forEach(Fragment::free);
    pool.clear();
  }
}
