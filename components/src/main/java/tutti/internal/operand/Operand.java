package tutti.internal.operand;

import org.jspecify.annotations.Nullable;
import tutti.internal.datatype.Layout;
import tutti.internal.device.Stream;
import tutti.internal.memory.ArenaHold;
import tutti.internal.memory.Block;
import tutti.internal.memory.BlockPool;
import tutti.internal.memory.CallbackBuffer;

/**
 * An operation's input or output: a {@link Binding}, plus the memory that one run works on, from
 * {@link #open} to {@link #close}. Modules see only packed bytes: the user's own where the datatype
 * leaves no gaps, and otherwise a staged copy. Device memory is staged too, unless it is a large
 * message or the driver opens it on the device.
 */
public final class Operand extends Binding {
  private static final long[] NO_LENGTHS = {};

  // Where the packed bytes lie.
  private @Nullable Object array;
  private long at;

  // What this run must release.
  private @Nullable Block staging;
  private @Nullable DeviceOperand device;
  private @Nullable ArenaHold hold;

  /** For each block, the bytes that were sent. Valid while {@link #shortened}. */
  private long[] lengths = NO_LENGTHS;

  private boolean shortened;

  public Operand() {}

  /** Returns the array that holds the packed bytes, or null if they are native. */
  public @Nullable Object array() {
    return array;
  }

  /** Returns the offset or address from which {@link #offset}s count. */
  public long at() {
    return at;
  }

  /** Returns whether a module may touch this range, counted from {@link #at}. */
  public boolean allows(long offset, long length, boolean write) {
    boolean inPlace =
        shape == Shape.DISPLACEMENTS
            && packing == Packing.NONE
            && (device == null || !device.hasCopy());
    return (!write || (access & WRITE) != 0)
        && offset >= (inPlace ? first : 0)
        && length <= (inPlace ? end : bytes) - offset;
  }

  /** Makes the packed bytes available. An alias must open after its source. */
  public void open(BlockPool pool) {
    shortened = false;
    if (ownLength >= 0) {
      shorten(ownBlock, ownLength);
    }
    if (source != this) {
      array = ((Operand) source).array;
      at = aliasedAt();
    } else if (device != null && bytes > 0) {
      openDevice(device, pool);
    } else if (packing == Packing.NONE) {
      array = user.array();
      at = user.origin() + (shape == Shape.DISPLACEMENTS ? 0 : first);
    } else if (packing == Packing.STREAMED) {
      array = layout.scattered(user.array(), user.origin());
      at = Layout.SCATTERED;
    } else {
      staging = pool.acquire(bytes);
      array = null;
      at = staging.address();
      if ((access & READ) == 0 || (hold == null && user.isInArena())) {
        return;
      }
      if (shape == Shape.DISPLACEMENTS) {
        table().pack(user, at);
      } else {
        layout.pack(user.array(), user.origin(), 0, bytes, null, at);
      }
    }
  }

  private void openDevice(DeviceOperand memory, BlockPool pool) {
    if (packing == Packing.PIPELINED && memory.isRetained()) {
      array = memory.makePipeline(layout, bytes, isWritten());
      at = CallbackBuffer.AT;
      return;
    }
    array = null;
    boolean contiguous = shape != Shape.DISPLACEMENTS && layout.isContiguous(bytes / layout.size());
    at = memory.makeCopy(pool, bytes, contiguous);
    if (shape == Shape.DISPLACEMENTS) {
      table().placePacked();
    }
  }

  private long aliasedAt() {
    return ((Operand) source).at + (sourceBlock == WHOLE ? 0 : source.offset(sourceBlock));
  }

  /**
   * Delivers the first {@code delivered} bytes of a staged output, and releases the run's memory.
   */
  public void close(BlockPool pool, long delivered) {
    array = null;
    if (device != null) {
      device.release(pool);
      device = null;
    }
    if (staging == null) {
      releaseArena();
      return;
    }
    if ((access & WRITE) != 0 && delivered > 0) {
      if (shape == Shape.DISPLACEMENTS) {
        table().unpack(at, user, shortened ? lengths : null);
      } else if (shortened) {
        for (int block = 0; block < blocks(); block++) {
          long skip = offset(block);
          layout.unpack(null, at + skip, user.array(), user.origin(), skip, lengths[block]);
        }
      } else {
        layout.unpack(null, at, user.array(), user.origin(), 0, delivered);
      }
    }
    pool.release(staging);
    staging = null;
    releaseArena();
  }

  @Override
  public void clear() {
    super.clear();
    shortened = false;
  }

  /** Notes that in this run only the first bytes of a block are sent. The rest is left alone. */
  public void shorten(int block, long length) {
    if (!shortened) {
      int blocks = blocks();
      if (lengths.length < blocks) {
        lengths = new long[blocks];
      }
      for (int each = 0; each < blocks; each++) {
        lengths[each] = bytes(each);
      }
      shortened = true;
    }
    lengths[block] = length;
  }

  /** Returns whether some block of this run is short. */
  public boolean isShortened() {
    return shortened;
  }

  /** Returns how much of a block this run fills. */
  public long filled(int block) {
    return shortened ? lengths[block] : bytes(block);
  }

  /**
   * Keeps the user's arena open until {@link #close}. If that throws, the operation must fail, and
   * runs on staging that is neither filled nor delivered.
   */
  public void holdArena() {
    try {
      hold = bytes == 0 ? null : user.holdArena();
    } catch (RuntimeException | Error e) {
      stage();
      throw e;
    }
  }

  /** Keeps open, until {@link #close}, the arena of memory that a fast path has left unbound. */
  public void holdArenaOf(@Nullable Object memory) {
    hold = ArenaHold.take("the buffer", memory);
  }

  /** Lets the user close the arena. Nothing may touch the user's bytes afterwards. */
  public void releaseArena() {
    if (hold != null) {
      ArenaHold.release(hold);
      hold = null;
    }
  }

  /**
   * Keeps device memory from being freed until {@link #close}, and records the program's work that
   * this run must follow. Throws if the memory is closed.
   */
  public void retainDevice() {
    if (user.isOnDevice()) {
      device = new DeviceOperand(user.range());
      device.retain(/* empty= */ bytes == 0);
    }
  }

  /** Returns this run's device memory, or for an alias its source's; null if it has no bytes. */
  private @Nullable DeviceOperand deviceBytes() {
    return bytes == 0 ? null : ((Operand) source).device;
  }

  /**
   * Returns whether the work that the program had queued at the start is over, without waiting. It
   * never throws: if that work failed this is true, and {@link #orderAfterProgram} throws.
   */
  public boolean isProgramDone() {
    DeviceOperand memory = deviceBytes();
    return memory == null || memory.isProgramDone();
  }

  /**
   * Makes a stream wait, on the device, for the work that the program had queued at the start. A
   * driver that opens the operand on the device must call it before it touches the bytes.
   */
  public void orderAfterProgram(Stream stream) {
    DeviceOperand memory = deviceBytes();
    if (memory != null) {
      memory.orderAfterProgram(stream);
    }
  }

  /**
   * Returns whether the program named a stream for the operand's device memory, so that {@link
   * #orderProgramAfter} may replace a wait on the host. It is true if there is no such memory.
   */
  public boolean isStreamOrdered() {
    DeviceOperand memory = deviceBytes();
    return memory == null || memory.isStreamOrdered();
  }

  /** Makes later work on the stream that the program named, if any, wait for what ours has now. */
  public void orderProgramAfter(Stream stream) {
    DeviceOperand memory = deviceBytes();
    if (memory != null) {
      memory.orderProgramAfter(stream);
    }
  }

  /**
   * Keeps a started operation's device memory from being freed, even if it is closed already.
   * Returns what must run once to end that, or null if there is no such memory.
   */
  public @Nullable Runnable retainBeyondFinish() {
    DeviceOperand memory = deviceBytes();
    return memory == null ? null : memory.retainBeyondFinish();
  }

  /** Returns whether a started operation could use this operand on the device, as it lies. */
  public boolean isDeviceReady() {
    Operand whole = (Operand) source;
    return bytes == 0
        || (whole.device != null && whole.device.isRetained() && whole.packing == Packing.NONE);
  }

  /** Does as {@link #open} for an operand that {@link #isDeviceReady}. */
  public void openOnDevice() {
    shortened = false;
    array = null;
    if (source != this) {
      at = aliasedAt();
    } else {
      at = user.isOnDevice() ? user.origin() + (shape == Shape.DISPLACEMENTS ? 0 : first) : 0;
      if (shape == Shape.DISPLACEMENTS && packing == Packing.NONE) {
        table().placeAtDisplacements();
      }
    }
  }

  /** Copies device memory to the host. Of an output, it copies only what the input aliases. */
  public void download(Operand input) {
    if ((access & READ) != 0) {
      int block = input.isAlias() ? input.sourceBlock : WHOLE;
      move(/* toDevice= */ false, block, block == WHOLE ? bytes : bytes(block));
    }
  }

  /** Copies the first bytes of an output from the host to the device. */
  public void upload(long delivered) {
    if (isWritten() && shortened) {
      for (int block = 0; block < blocks(); block++) {
        move(/* toDevice= */ true, block, lengths[block]);
      }
    } else if (isWritten()) {
      move(/* toDevice= */ true, WHOLE, delivered);
    }
  }

  /** Waits for the rest of a pipelined message, and throws if the device has failed any of it. */
  public void finishPipeline() {
    if (device != null) {
      device.finishPipeline();
    }
  }

  private void move(boolean toDevice, int block, long length) {
    if (device == null || !device.hasCopy() || length == 0) {
      return;
    }
    if (shape == Shape.DISPLACEMENTS) {
      device.move(toDevice, at, table(), block, length);
    } else {
      device.move(toDevice, at, layout, block == WHOLE ? 0 : offset(block), length);
    }
  }
}
