package tutti.internal.device;

import java.util.IdentityHashMap;
import tutti.internal.Failure;

/**
 * A device's pool of pinned host chunks, which every path shares. Pinning is slow and takes memory
 * from the whole host, so chunks are reused and few are kept. Any thread may call any method.
 */
public final class Pinned {
  /** The size of every chunk. */
  public static final int CHUNK_BYTES = 1 << 20;

  /** The most chunks that are kept, and the most lent at which {@link #tryTake} lends another. */
  static final int LIMIT = 32;

  private static final IdentityHashMap<Device, Pinned> POOLS = new IdentityHashMap<>();

  private final Device device;
  private final long[] kept = new long[LIMIT];
  private int keptCount;
  private int lent;
  private boolean closed;

  private Pinned(Device device) {
    this.device = device;
  }

  /** Returns the device's one pool. It pins nothing until a chunk is taken. */
  public static Pinned of(Device device) {
    synchronized (POOLS) {
      return POOLS.computeIfAbsent(device, Pinned::new);
    }
  }

  /** Lends the address of a chunk, to a caller that itself bounds how many it holds. */
  public synchronized long take() {
    long chunk = keptCount > 0 ? kept[--keptCount] : device.allocatePinned(CHUNK_BYTES);
    lent++;
    return chunk;
  }

  /** Lends a chunk to a caller that can do without, or returns 0 if none can be spared. */
  public synchronized long tryTake() {
    try {
      return lent < LIMIT ? take() : 0;
    } catch (Failure unpinned) {
      return 0;
    }
  }

  /** Takes back a chunk that no queued work uses. Never throws. */
  public synchronized void give(long chunk) {
    lent--;
    if (keptCount < LIMIT && !closed) {
      kept[keptCount++] = chunk;
    } else {
      free(chunk);
    }
  }

  /** Returns the number of chunks not yet given back. */
  public synchronized int lent() {
    return lent;
  }

  /** Frees the kept chunks, and from now on each that is given back. It may be called again. */
  public synchronized void close() {
    closed = true;
    while (keptCount > 0) {
      free(kept[--keptCount]);
    }
  }

  private void free(long chunk) {
    try {
      device.freePinned(chunk);
    } catch (Failure ignored) {
      // A device that cannot free fails its next transfer too, whose caller can be told.
    }
  }
}
