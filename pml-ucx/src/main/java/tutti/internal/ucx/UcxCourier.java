package tutti.internal.ucx;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.memory.Memory;
import tutti.internal.op.Poller;
import tutti.internal.op.Progress;
import tutti.internal.pml.Courier;
import tutti.internal.pml.Transport;

/**
 * UCP's active messages, on the transport's own worker and connections. UCX's callback only queues
 * them, in courier.c, and a poll that finds none makes no native call.
 */
final class UcxCourier implements Courier, Poller {
  /** Stands for no box. */
  private static final int NONE = -1;

  // The board: the box of the oldest queued message, and whether one could not be queued.
  private static final int BOX = 0;
  private static final int LOST = 4;

  private record Open(Box box, long mostBytes) {}

  private final UcxTransport transport;
  private final Progress progress;
  private final ByteBuffer board = ByteBuffer.allocateDirect(8).order(ByteOrder.nativeOrder());
  private @Nullable Open[] boxes = {};
  private int users;

  UcxCourier(UcxTransport transport, Progress progress) {
    this.transport = transport;
    this.progress = progress;
    int status = listen(Memory.addressOf(board));
    if (status != 0) {
      ignore();
      throw new Failure(ErrorClass.OTHER, UcxTransport.transferFailed(status));
    }
  }

  @Override
  public void open(int number, Box box, long mostBytes) {
    if (number >= boxes.length) {
      boxes = Arrays.copyOf(boxes, 2 * number + 1);
    }
    boxes[number] = new Open(box, mostBytes);
    if (users++ == 0) {
      progress.register(this);
    }
  }

  @Override
  public void close(int number) {
    boxes[number] = null;
    if (--users == 0) {
      progress.unregister(this);
    }
  }

  @Override
  public boolean send(int process, long at, long bytes, Transport.Listener listener) {
    return transport.sendActive(process, at, bytes, listener);
  }

  @Override
  public boolean poll() {
    boolean moved = false;
    for (int number = board.getInt(BOX); number != NONE; number = board.getInt(BOX)) {
      moved = true;
      Open open = number < boxes.length ? boxes[number] : null;
      if (open == null) {
        take(0, 0);
      } else if (take(open.box.room(), open.mostBytes)) {
        open.box.arrived();
      } else {
        open.box.lost("a message is too long for its window; run the same mpi.jar on all ranks");
      }
    }
    if (board.getInt(LOST) != 0) {
      board.putInt(LOST, 0);
      for (Open open : boxes) {
        if (open != null) {
          open.box.lost("there was no memory for a window's message; give this rank more");
        }
      }
    }
    return moved;
  }

  /** Drops what has arrived and all that follows, since an answer would open a connection again. */
  void disconnect() {
    ignore();
  }

  private static native int listen(long board);

  private static native void ignore();

  /** Removes the oldest message. If it fits, copies it and returns true. */
  private static native boolean take(long to, long room);
}
