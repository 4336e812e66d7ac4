package tutti.internal.device;

import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.datatype.Layout;

/**
 * A program's range of device memory: a whole allocation, or a slice. A slice keeps what it was cut
 * from reachable, and is closed with it. Any thread may call any method.
 */
public final class DeviceRange {
  private final Allocation allocation;
  private final @Nullable DeviceRange parent;
  private final long offset;
  private final long bytes;

  /** The stream that the program named for this range, if it did. */
  private final OptionalLong stream;

  private volatile boolean closed;

  DeviceRange(Allocation allocation, long bytes) {
    this(allocation, null, 0, bytes, OptionalLong.empty());
  }

  private DeviceRange(
      Allocation allocation,
      @Nullable DeviceRange parent,
      long offset,
      long bytes,
      OptionalLong stream) {
    this.allocation = allocation;
    this.parent = parent;
    this.offset = offset;
    this.bytes = bytes;
    this.stream = stream;
  }

  /** Returns the memory that an argument stands for, or null if it is not device memory. */
  public static @Nullable DeviceRange of(Object argument) {
    return argument instanceof DeviceArgument memory ? memory.range : null;
  }

  public DeviceHeap heap() {
    return allocation.heap;
  }

  /** Returns the allocation's handle. */
  public long handle() {
    return allocation.handle;
  }

  /** Returns where byte 0 lies in the allocation. */
  public long offset() {
    return offset;
  }

  public long bytes() {
    return bytes;
  }

  /** Returns a part, which is checked to lie inside. */
  public DeviceRange slice(long from, long length) {
    requireOpen("the buffer");
    if (from < 0 || length < 0 || length > bytes - from) {
      throw new Failure(
          from < 0 || length < 0 ? ErrorClass.ARG : ErrorClass.BUFFER,
          "the buffer holds %s bytes, but the slice is of %s from offset %s; pass a range inside it"
              .formatted(bytes, length, from));
    }
    return new DeviceRange(allocation, this, offset + from, length, stream);
  }

  /** Returns a slice of all bytes, whose uses are ordered with one of the program's streams. */
  public DeviceRange onStream(long programStream) {
    requireOpen("the buffer");
    heap().device().checkStream(programStream);
    return new DeviceRange(allocation, this, offset, bytes, OptionalLong.of(programStream));
  }

  /** Returns whether the program named the {@link #stream}. */
  public boolean isStreamOrdered() {
    return stream.isPresent();
  }

  /** Returns the program's stream whose queued work precedes each use. */
  public long stream() {
    return stream.orElse(Device.DEFAULT_STREAM);
  }

  /** Returns an event behind the work that a use which starts now must wait for. */
  public Event record() {
    return heap().device().record(stream());
  }

  /** Throws if this, or anything that it was cut from, is closed. */
  public void requireOpen(String name) {
    for (DeviceRange range = this; range != null; range = range.parent) {
      if (range.closed) {
        throw closed(name, range.equals(this));
      }
    }
  }

  /** Keeps the memory from being freed until {@link #release}, or throws if it is closed. */
  public void retain(String name) {
    requireOpen(name);
    if (!allocation.retain()) {
      throw closed(name, parent == null);
    }
  }

  /** Adds a use while the caller has one, even if this is closed. Returns what ends it. */
  public Runnable retainAgain() {
    allocation.retainAgain();
    return allocation::release;
  }

  /** Ends a use, and frees the memory if it was the last of a closed allocation. Never throws. */
  public void release() {
    allocation.release();
  }

  /**
   * Copies packed bytes {@code [skip, skip + length)} of the items at {@code origin} in the
   * allocation to or from consecutive bytes of the host, after the work that is queued on the
   * {@link #stream}. Throws if this is closed.
   */
  public void copy(
      String name,
      boolean toDevice,
      Layout layout,
      long origin,
      long skip,
      long length,
      @Nullable Object array,
      long at) {
    retain(name);
    try (Transfer transfer = heap().transfer(handle(), toDevice, array, at)) {
      if (length > 0) {
        try (Event programWork = record()) {
          transfer.waitFor(programWork);
        }
        transfer.add(layout, origin, skip, length);
      }
      transfer.finish();
    } finally {
      release();
    }
  }

  /** Refuses new uses. A whole allocation is freed when those under way end. Never throws. */
  public void close() {
    closed = true;
    if (parent == null) {
      allocation.close();
    }
  }

  private static Failure closed(String name, boolean itself) {
    return new Failure(
        ErrorClass.BUFFER,
        name
            + (itself ? " is a" : " is a slice of a")
            + " closed DeviceBuffer; close it only after starting its last use");
  }
}
