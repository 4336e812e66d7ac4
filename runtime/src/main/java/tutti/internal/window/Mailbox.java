package tutti.internal.window;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.op.Poller;
import tutti.internal.pml.Channel;
import tutti.internal.pml.Outcome;
import tutti.internal.pml.Transport;

/**
 * A window's messages: it sends this rank's requests, and serves its peers' from whichever wait
 * finds them. They share one tag and one receive, so each peer's are handled in the order sent.
 */
final class Mailbox implements Transport.Listener, Poller {
  private static final int TAG = 0;
  private static final int KEPT = 16;

  /** Bounds the bytes that await one target's answer, which UCX would queue without limit. */
  private static final long MOST_LOAD = 1 << 20;

  /** What a piece adds to the load besides its bytes. */
  private static final long PIECE_LOAD = 8 << 10;

  private record Waiter(int rank, long ticket, boolean exclusive) {}

  /** A piece that comes back to the pool once it is sent. */
  private final class Letter extends Piece implements Transport.Listener {
    private int to;

    @Override
    public void completed(Outcome outcome) {
      sending--;
      String error = outcome.error;
      Target target = window.targets[to];
      give(this);
      if (error != null) {
        lose(target, new Failure(ErrorClass.OTHER, error));
      }
    }
  }

  private final Window window;
  private final Channel channel;
  private final ArrayDeque<Piece> kept = new ArrayDeque<>();
  private final ArrayDeque<Waiter> waiters = new ArrayDeque<>();
  private @Nullable Piece inbox;
  private long receive;
  private int sending;
  private boolean closing;

  Mailbox(Window window, Channel channel) {
    this.window = window;
    this.channel = channel;
  }

  void open() {
    listen(take());
  }

  private void listen(Piece room) {
    long tag = channel.tagFrom(Channel.ANY, TAG, false);
    long mask = Channel.mask(Channel.ANY, TAG);
    receive = channel.transport().receive(tag, mask, null, room.address, Piece.CAPACITY, this);
    inbox = room;
  }

  Piece take() {
    Piece piece = kept.pollLast();
    return piece != null ? piece : new Letter();
  }

  void give(Piece piece) {
    if (kept.size() < KEPT) {
      kept.addLast(piece);
    } else {
      piece.free();
    }
  }

  /** Queues an access behind the target's others. */
  void submit(Target target, Access access) {
    target.unsent.addLast(access);
    pump(target);
  }

  private void pump(Target target) {
    try {
      while (target.load < MOST_LOAD && !target.unsent.isEmpty()) {
        Access access = target.unsent.getFirst();
        Piece piece = take();
        if (target.unanswered.peekLast() != access) {
          target.unanswered.addLast(access);
        }
        if (access.fill(piece)) {
          target.unsent.removeFirst();
        }
        target.load += PIECE_LOAD + piece.bytes();
        send(target.rank, piece);
      }
    } catch (Failure failure) {
      lose(target, failure);
    }
  }

  /** Sends a piece that says nothing but its kind. */
  void tell(int rank, int kind) {
    Piece piece = take();
    piece.reset(kind, 0, false, 0);
    send(rank, piece);
  }

  private void send(int rank, Piece piece) {
    Letter letter = (Letter) piece;
    letter.to = rank;
    int process = channel.processes()[rank];
    long tag = channel.tagTo(rank, TAG, false);
    boolean gone = true;
    try {
      gone =
          channel
              .transport()
              .send(process, tag, null, piece.address, piece.length(), false, letter);
    } finally {
      if (gone) {
        give(piece);
      } else {
        sending++;
      }
    }
  }

  /** Fails all that is under way to a target, and all that follows. */
  private static void lose(Target target, Failure failure) {
    target.lost = failure;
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
  public void completed(Outcome outcome) {
    Piece piece = inbox;
    inbox = null;
    if (piece == null) {
      return;
    }
    if (outcome.cancelled || closing) {
      piece.free();
      return;
    }
    if (outcome.error != null) {
      // The transport does not say whose message it lost, so no answer can be trusted to fit.
      Failure failure = new Failure(ErrorClass.OTHER, outcome.error);
      for (Target target : window.targets) {
        lose(target, failure);
      }
      listen(piece);
      return;
    }
    Target from = window.targets[Channel.sourceOf(outcome.tag)];
    try {
      handle(from, piece);
    } catch (Failure failure) {
      lose(from, failure);
    } finally {
      listen(piece);
    }
  }

  private void handle(Target from, Piece piece) {
    switch (piece.kind()) {
      case Piece.POSTED -> from.posts++;
      case Piece.COMPLETED -> from.completions++;
      case Piece.DONE, Piece.REFUSED -> answered(from, piece);
      case Piece.LOCK -> lock(from.rank, piece.argument() != 0);
      case Piece.UNLOCK -> {
        window.segment.release(piece.argument() != 0);
        tell(from.rank, Piece.DONE);
      }
      default -> serve(from.rank, piece);
    }
  }

  private void answered(Target from, Piece answer) {
    from.load -= PIECE_LOAD + answer.bytes();
    if (from.lost == null && from.unanswered.getFirst().accept(answer)) {
      from.unanswered.removeFirst().finish(null);
    }
    pump(from);
  }

  private void serve(int rank, Piece request) {
    long base = request.baseIn(window.regions);
    Piece answer = take();
    boolean inside = base != Regions.NONE;
    answer.reset(inside ? Piece.DONE : Piece.REFUSED, 0, request.fetches(), request.bytes());
    if (inside && request.kind() != Piece.CHECK) {
      request.apply(0, base, window.segment, answer.payload());
    }
    send(rank, answer);
  }

  private void lock(int rank, boolean exclusive) {
    long ticket = window.segment.request(exclusive);
    if (window.segment.isGranted(ticket, exclusive)) {
      tell(rank, Piece.DONE);
      return;
    }
    if (waiters.isEmpty()) {
      window.progress.register(this);
    }
    waiters.addLast(new Waiter(rank, ticket, exclusive));
  }

  /** Grants the lock, which a rank of this host may have released without a message. */
  @Override
  public boolean poll() {
    Waiter first = waiters.peekFirst();
    if (first == null || !window.segment.isGranted(first.ticket, first.exclusive)) {
      return false;
    }
    waiters.removeFirst();
    if (waiters.isEmpty()) {
      window.progress.unregister(this);
    }
    tell(first.rank, Piece.DONE);
    return true;
  }

  /** Waits until the transport has taken every message, which then needs no more of this rank. */
  void drain() {
    for (long idle = 0; sending > 0; ) {
      idle = window.progress.advance(null, idle);
    }
  }

  /** Stops, once no peer will send again. */
  void close() {
    closing = true;
    if (inbox != null) {
      channel.transport().cancel(receive);
    }
    for (long idle = 0; inbox != null || sending > 0; ) {
      idle = window.progress.advance(null, idle);
    }
    kept.forEach(Piece::free);
    kept.clear();
  }
}
