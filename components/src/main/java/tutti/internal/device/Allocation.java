package tutti.internal.device;

/** Counts the uses of a piece of device memory, and frees it once it is closed and unused. */
final class Allocation {
  final DeviceHeap heap;
  final long handle;

  private int uses;
  private boolean closed;

  Allocation(DeviceHeap heap, long handle) {
    this.heap = heap;
    this.handle = handle;
  }

  /** Adds a use, unless it is closed. */
  synchronized boolean retain() {
    if (!closed) {
      uses++;
    }
    return !closed;
  }

  /** Adds a use for a caller that has one already, so it does not matter whether it is closed. */
  synchronized void retainAgain() {
    uses++;
  }

  synchronized void release() {
    if (--uses == 0 && closed) {
      heap.free(this);
    }
  }

  /** If there is no use, the memory is free on return, even if another thread closed it first. */
  synchronized void close() {
    closed = true;
    if (uses == 0) {
      heap.free(this);
    }
  }
}
