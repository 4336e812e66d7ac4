package tutti.internal.device;

import org.jspecify.annotations.Nullable;
import tutti.internal.datatype.IovIterator;
import tutti.internal.datatype.Layout;
import tutti.internal.memory.Memory;

/**
 * Moves runs of an allocation's bytes to or from consecutive bytes of the host, and touches nothing
 * between the runs. Two pinned chunks alternate, so that the device moves one while the host copies
 * the other. Nothing here checks a range.
 */
public final class Transfer implements AutoCloseable {
  private final DeviceHeap heap;
  private final StagingStream staging;
  private final long handle;
  private final boolean toDevice;
  private final @Nullable Object array;

  /** The host's next byte to copy. */
  private long at;

  // For each chunk, the mark of the device's work on it and the bytes it then holds for the host.
  private final long[] marks = new long[2];
  private final long[] arriving = new long[2];

  private int current;
  private boolean drained;

  Transfer(
      DeviceHeap heap,
      StagingStream staging,
      long handle,
      boolean toDevice,
      @Nullable Object array,
      long at) {
    this.heap = heap;
    this.staging = staging;
    this.handle = handle;
    this.toDevice = toDevice;
    this.array = array;
    this.at = at;
  }

  /** Orders the transfer after the program's work. It must then move at least one byte. */
  public void waitFor(Event programWork) {
    staging.stream.waitFor(programWork);
  }

  /** Adds a run. */
  public void add(long offset, long bytes) {
    for (long done = 0; done < bytes; ) {
      done += staging.add(offset + done, bytes - done);
      if (done < bytes) {
        flush();
      }
    }
  }

  /** Adds a range of the packed stream of the items at {@code origin}. */
  public void add(Layout layout, long origin, long skip, long bytes) {
    for (IovIterator runs = layout.runs(skip, bytes); runs.next(); ) {
      add(origin + runs.offset(), runs.length());
    }
  }

  /** Moves what was added, and waits for it. */
  public void finish() {
    if (staging.bytes() > 0) {
      flush();
    }
    drain(current);
    drain(1 - current);
    drained = true;
  }

  /** Instead of adding and finishing, moves one run whose host bytes are pinned already. */
  public void movePinned(long offset, long bytes) {
    staging.copy(handle, offset, toDevice, at, bytes);
    staging.stream.await(staging.stream.mark());
    drained = true;
  }

  private void flush() {
    long chunk = staging.chunk(current);
    long bytes = staging.bytes();
    drain(current);
    if (toDevice) {
      Memory.copy(array, at, null, chunk, bytes);
      at += bytes;
    } else {
      arriving[current] = bytes;
    }
    marks[current] = staging.queue(handle, toDevice, chunk);
    current = 1 - current;
  }

  /** Waits for the work on a chunk and copies out what it holds, so that it can be reused. */
  private void drain(int index) {
    if (marks[index] != 0) {
      staging.stream.await(marks[index]);
      marks[index] = 0;
    }
    if (arriving[index] > 0) {
      Memory.copy(null, staging.chunk(index), array, at, arriving[index]);
      at += arriving[index];
      arriving[index] = 0;
    }
  }

  /** Ends the transfer. Even after an error, the device no longer works on it. */
  @Override
  public void close() {
    heap.finished(staging, drained);
  }
}
