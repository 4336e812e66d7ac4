package tutti.internal.device;

import org.jspecify.annotations.Nullable;
import tutti.internal.datatype.IovIterator;
import tutti.internal.datatype.Layout;
import tutti.internal.memory.CallbackBuffer;

/**
 * A large message in device memory. Two pinned chunks alternate, so that the device moves one while
 * a transport copies the other. It holds them only while its bytes travel, which a transport lets
 * few messages do at a time. The caller keeps the memory and the event open until {@link #close}.
 */
public abstract sealed class MessagePipeline extends CallbackBuffer
    permits SendPipeline, ReceivePipeline {
  private final DeviceRange range;
  private final Layout layout;
  private final Event programWork;
  private @Nullable StagingStream staging;

  /** For each chunk, the mark of the device's work on it. */
  private final long[] marks = new long[2];

  /** The chunk that the transport works on. */
  private int current;

  MessagePipeline(DeviceRange range, Layout layout, Event programWork) {
    this.range = range;
    this.layout = layout;
    this.programWork = programWork;
  }

  @Override
  public boolean isReady() {
    return staging != null || programWork.reached();
  }

  /** Follows a transfer that has succeeded. Waits for the device, and throws if that has failed. */
  public void finish() {
    throwFailure();
  }

  /** Gives up the chunks. Even after an error, the device no longer works on the message. */
  public void close() {
    release(/* drained= */ false);
  }

  boolean hasChunks() {
    return staging != null;
  }

  StagingStream staging() {
    if (staging == null) {
      staging = range.heap().takeStaging();
      staging.stream.waitFor(programWork);
    }
    return staging;
  }

  /** Adds as much of a range of the message as the current chunk holds, and returns how much. */
  long add(long skip, long bytes) {
    long added = 0;
    for (IovIterator runs = layout.runs(skip, bytes); runs.next(); ) {
      long taken = staging().add(range.offset() + runs.offset(), runs.length());
      added += taken;
      if (taken < runs.length()) {
        break;
      }
    }
    return added;
  }

  /** Queues the move of what was added, and turns to the other chunk. */
  void queue(boolean toDevice) {
    marks[current] = staging().queue(range.handle(), toDevice, staging().chunk(current));
    current = 1 - current;
  }

  /** Waits for the device's work on the current chunk, and returns its address. */
  long awaitChunk() {
    staging().stream.await(marks[current]);
    return staging().chunk(current);
  }

  /** Waits for the device's work on both chunks, and gives them up. */
  void drain() {
    staging().stream.await(Math.max(marks[0], marks[1]));
    release(/* drained= */ true);
  }

  private void release(boolean drained) {
    StagingStream held = staging;
    if (held != null) {
      staging = null;
      range.heap().releaseStaging(held, drained);
    }
  }
}
