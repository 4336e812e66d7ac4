package tutti.internal.operand;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tutti.internal.datatype.Layout;
import tutti.internal.device.DeviceRange;
import tutti.internal.device.Event;
import tutti.internal.device.MessagePipeline;
import tutti.internal.device.PinnedPool;
import tutti.internal.device.ReceivePipeline;
import tutti.internal.device.SendPipeline;
import tutti.internal.device.Stream;
import tutti.internal.device.Transfer;
import tutti.internal.memory.Block;
import tutti.internal.memory.BlockPool;

/** An operand's device memory from start to finish, and its copy on the host if it needs one. */
final class DeviceOperand {
  private final DeviceRange range;
  private boolean retained;

  /** Behind the program's work that precedes this run. Null if the run touches no bytes. */
  private @Nullable Event programWork;

  private long chunk;
  private @Nullable Block block;
  private @Nullable MessagePipeline pipeline;

  DeviceOperand(DeviceRange range) {
    this.range = range;
  }

  /**
   * Retains the memory, and records what the program has queued so far. Throws if the memory is
   * closed, as it can be when a persistent request starts, or if its stream is unusable.
   */
  void retain(boolean empty) {
    range.retain("the request's buffer");
    try {
      programWork = empty ? null : range.record();
    } catch (RuntimeException | Error e) {
      range.release();
      throw e;
    }
    retained = true;
  }

  boolean isRetained() {
    return retained;
  }

  boolean isProgramDone() {
    return programWork == null || programWork.reached();
  }

  void orderAfterProgram(Stream stream) {
    if (programWork != null) {
      stream.waitFor(programWork);
    }
  }

  boolean isStreamOrdered() {
    return range.isStreamOrdered();
  }

  void orderProgramAfter(Stream stream) {
    if (retained && range.isStreamOrdered()) {
      stream.orderBefore(range.stream());
    }
  }

  @Nullable Runnable retainBeyondFinish() {
    return retained ? range.retainAgain() : null;
  }

  /**
   * Allocates the copy, and returns its address. A small contiguous one lies in pinned memory,
   * which saves a second copy.
   */
  long makeCopy(BlockPool pool, long bytes, boolean contiguous) {
    chunk = contiguous && bytes <= PinnedPool.CHUNK_BYTES ? range.heap().tryAcquireChunk() : 0;
    if (chunk != 0) {
      return chunk;
    }
    block = pool.acquire(bytes);
    return block.address();
  }

  /** Returns what a transport takes in place of a copy. */
  Object makePipeline(Layout layout, long bytes, boolean receives) {
    Event event = Objects.requireNonNull(programWork);
    pipeline =
        receives
            ? new ReceivePipeline(range, layout, event)
            : new SendPipeline(range, layout, bytes, event);
    return pipeline;
  }

  void finishPipeline() {
    if (pipeline != null) {
      pipeline.finish();
    }
  }

  boolean hasCopy() {
    return chunk != 0 || block != null;
  }

  /** Moves a range of the packed stream between the items and the copy at {@code copy}. */
  void move(boolean toDevice, long copy, Layout layout, long skip, long bytes) {
    try (Transfer transfer = begin(toDevice, copy + skip)) {
      if (chunk != 0) {
        transfer.movePinned(range.offset() + layout.trueLowerBound() + skip, bytes);
      } else {
        transfer.add(layout, range.offset(), skip, bytes);
        transfer.finish();
      }
    }
  }

  /** Moves the first bytes of one block of a table, or the {@link Operand#WHOLE} of it. */
  void move(boolean toDevice, long copy, BlockTable table, int which, long bytes) {
    long at = copy + (which == Operand.WHOLE ? 0 : table.offset(which));
    try (Transfer transfer = begin(toDevice, at)) {
      table.addTo(transfer, range.offset(), which, bytes);
      transfer.finish();
    }
  }

  private Transfer begin(boolean toDevice, long at) {
    Transfer transfer = range.heap().transfer(range.handle(), toDevice, null, at);
    try {
      transfer.waitFor(Objects.requireNonNull(programWork));
      return transfer;
    } catch (RuntimeException | Error e) {
      transfer.close();
      throw e;
    }
  }

  void release(BlockPool pool) {
    if (chunk != 0) {
      range.heap().releaseChunk(chunk);
    } else if (block != null) {
      pool.release(block);
    } else if (pipeline != null) {
      pipeline.close();
    }
    if (programWork != null) {
      programWork.close();
    }
    if (retained) {
      range.release();
    }
  }
}
