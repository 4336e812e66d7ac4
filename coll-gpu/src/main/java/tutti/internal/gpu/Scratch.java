package tutti.internal.gpu;

import org.jspecify.annotations.Nullable;
import tutti.internal.device.Device;

/**
 * Lends device memory to plans. It keeps the largest piece between calls, since allocating and
 * freeing each wait for the whole device.
 */
final class Scratch {
  record Piece(long handle, long bytes) {}

  private final Device device;
  private @Nullable Piece kept;
  private int lent;

  Scratch(Device device) {
    this.device = device;
  }

  Piece take(long bytes) {
    Piece piece = kept;
    if (piece == null || piece.bytes() < bytes) {
      close();
      piece = new Piece(device.allocate(bytes), bytes);
    }
    kept = null;
    lent++;
    return piece;
  }

  /** Takes back a piece that no queued work uses. */
  void give(Piece piece) {
    lent--;
    if (kept != null && kept.bytes() >= piece.bytes()) {
      device.free(piece.handle());
    } else {
      Piece smaller = kept;
      kept = piece;
      if (smaller != null) {
        device.free(smaller.handle());
      }
    }
  }

  int lent() {
    return lent;
  }

  void close() {
    Piece piece = kept;
    kept = null;
    if (piece != null) {
      device.free(piece.handle());
    }
  }
}
