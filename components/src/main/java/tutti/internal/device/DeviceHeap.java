package tutti.internal.device;

import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;

/**
 * The memory that a program has on a device, and the means to reach it from the host. Any thread
 * may call any method, without the runtime's lock. Once {@link #close} returns, ranges can only be
 * freed.
 */
public final class DeviceHeap {
  private final Device device;
  private final PinnedPool pinned;
  private final Cleaner cleaner = Cleaner.create();

  /** The allocations that Tutti must free, each with the one range by which a program holds it. */
  private final Map<Allocation, WeakReference<DeviceRange>> owned = new ConcurrentHashMap<>();

  private final Queue<StagingStream> idle = new ConcurrentLinkedQueue<>();
  private final AtomicInteger chunksInUse = new AtomicInteger();

  /** Held for reading while allocating or transferring, and for writing to close. */
  private final ReadWriteLock closeLock = new ReentrantReadWriteLock();

  private boolean closed;

  public DeviceHeap(Device device) {
    this.device = device;
    pinned = PinnedPool.of(device);
  }

  public Device device() {
    return device;
  }

  /** Allocates uninitialised memory, which is freed if the range is dropped without a close. */
  public DeviceRange allocate(long bytes) {
    requireSize(bytes);
    try {
      return allocateOnce(bytes);
    } catch (Failure failure) {
      if (failure.errorClass() != ErrorClass.NO_MEM || owned.isEmpty()) {
        throw failure;
      }
    }
    // The collector cannot see that the device is full, so it must be asked to run.
    System.gc();
    owned.forEach(
        (allocation, range) -> {
          if (range.refersTo(null)) {
            allocation.close();
          }
        });
    return allocateOnce(bytes);
  }

  private DeviceRange allocateOnce(long bytes) {
    enter();
    try {
      Allocation allocation = new Allocation(this, device.allocate(Math.max(1, bytes)));
      DeviceRange range = new DeviceRange(allocation, bytes);
      owned.put(allocation, new WeakReference<>(range));
      cleaner.register(range, allocation::close);
      return range;
    } finally {
      leave();
    }
  }

  /** Returns a range for memory that its owner will free. If it is empty, any handle will do. */
  public DeviceRange wrap(long handle, long bytes) {
    requireSize(bytes);
    if (handle == 0 && bytes > 0) {
      throw new Failure(ErrorClass.BUFFER, "the address is 0; pass that of device memory");
    }
    enter();
    try {
      if (bytes > 0) {
        device.checkForeign(handle, bytes);
      }
      return new DeviceRange(new Allocation(this, handle), bytes);
    } finally {
      leave();
    }
  }

  private static void requireSize(long bytes) {
    if (bytes < 0) {
      throw new Failure(ErrorClass.ARG, "the size is " + bytes + " bytes; pass 0 or more");
    }
  }

  /** Frees an allocation, unless that is done already or the memory is wrapped. */
  void free(Allocation allocation) {
    try {
      if (owned.containsKey(allocation)) {
        device.free(allocation.handle);
      }
    } catch (Failure ignored) {
      // A device that cannot free fails its next transfer too, whose caller can be told.
    } finally {
      owned.remove(allocation);
    }
  }

  /** Returns a pinned chunk to stage a small message in, or returns 0. */
  public long tryAcquireChunk() {
    closeLock.readLock().lock();
    try {
      long chunk = closed ? 0 : pinned.tryAcquire();
      chunksInUse.addAndGet(chunk == 0 ? 0 : 1);
      return chunk;
    } finally {
      leave();
    }
  }

  /** Releases what {@link #tryAcquireChunk} returned. */
  public void releaseChunk(long chunk) {
    chunksInUse.decrementAndGet();
    pinned.release(chunk);
  }

  /** Returns the number of chunks that messages are staged in. */
  public int chunksInUse() {
    return chunksInUse.get();
  }

  /**
   * Begins to move bytes between an allocation, which the caller has retained, and consecutive
   * bytes of the host. The same thread must close the transfer.
   */
  public Transfer transfer(long handle, boolean toDevice, @Nullable Object array, long at) {
    enter();
    try {
      return new Transfer(this, takeStaging(), handle, toDevice, array, at);
    } catch (RuntimeException | Error e) {
      leave();
      throw e;
    }
  }

  /** Ends a transfer. */
  void finished(StagingStream staging, boolean drained) {
    try {
      releaseStaging(staging, drained);
    } finally {
      leave();
    }
  }

  /** The caller keeps {@link #close} away, by the read lock or by the runtime's. */
  StagingStream takeStaging() {
    StagingStream staging = idle.poll();
    return staging != null ? staging : new StagingStream(device, pinned);
  }

  /** A stream that may still have work queued, or an error, is not used again. */
  void releaseStaging(StagingStream staging, boolean drained) {
    if (drained) {
      staging.releaseChunks();
      idle.add(staging);
    } else {
      staging.close();
    }
  }

  /** Waits for other threads' copies, and frees what staging keeps. Open ranges stay. */
  public void close() {
    closeLock.writeLock().lock();
    try {
      closed = true;
      for (StagingStream staging = idle.poll(); staging != null; staging = idle.poll()) {
        staging.close();
      }
      pinned.close();
    } finally {
      closeLock.writeLock().unlock();
    }
  }

  private void enter() {
    closeLock.readLock().lock();
    if (closed) {
      leave();
      throw new Failure(ErrorClass.NONE, "MPI is finalised; use device memory before MPI.Finalize");
    }
  }

  private void leave() {
    closeLock.readLock().unlock();
  }
}
