package tutti.internal.ucx;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import tutti.internal.memory.Memory;
import tutti.internal.pml.Completion;

/**
 * The stack on which UCX's callbacks leave finished transfers, so that no callback enters Java. Its
 * layout is {@code completion_stack} in binding.h.
 */
final class Completions {
  private static final int COUNT = 0;
  private static final int PROBED = 8;
  private static final int ENTRIES = 40;
  private static final int ENTRY_BYTES = 32;

  private static final int SLOT = 0;
  private static final int STATUS = 4;
  private static final int TAG = 8;
  private static final int BYTES = 16;
  private static final int MESSAGE = 24;

  private ByteBuffer memory = ByteBuffer.allocate(0);

  /** The slots of the lowest {@link #indexed} entries. */
  private boolean[] isOnStack = {};

  private int indexed;

  /** Grows to hold this many transfers, keeping the entries. */
  void grow(int transfers) {
    ByteBuffer larger =
        ByteBuffer.allocateDirect(ENTRIES + Math.multiplyExact(transfers, ENTRY_BYTES));
    memory = larger.order(ByteOrder.nativeOrder()).put(0, memory, 0, memory.capacity());
    isOnStack = Arrays.copyOf(isOnStack, transfers);
    Ucp.reportTo(Memory.addressOf(larger));
  }

  boolean isEmpty() {
    return memory.getLong(COUNT) == 0;
  }

  /** Returns whether a slot has an entry. */
  boolean holds(int slot) {
    for (long count = memory.getLong(COUNT); indexed < count; indexed++) {
      isOnStack[memory.getInt(ENTRIES + indexed * ENTRY_BYTES + SLOT)] = true;
    }
    return isOnStack[slot];
  }

  /** Takes off one entry, and returns its slot. */
  int pop(Completion completion) {
    long count = memory.getLong(COUNT) - 1;
    memory.putLong(COUNT, count);
    int entry = ENTRIES + (int) count * ENTRY_BYTES;
    read(entry, completion);
    int slot = memory.getInt(entry + SLOT);
    if (indexed > count) {
      indexed--;
      isOnStack[slot] = false;
    }
    return slot;
  }

  /** Reads what the last successful probe found. */
  void readProbed(Completion completion) {
    read(PROBED, completion);
    completion.message = memory.getLong(PROBED + MESSAGE);
  }

  private void read(int entry, Completion completion) {
    int status = memory.getInt(entry + STATUS);
    completion.tag = memory.getLong(entry + TAG);
    completion.bytes = memory.getLong(entry + BYTES);
    completion.cancelled = status == Ucp.CANCELLED;
    completion.truncated = status == Ucp.TRUNCATED;
    completion.aborted = status == Ucp.ABORTED;
    boolean expected =
        status == 0 || completion.cancelled || completion.truncated || completion.aborted;
    completion.error = expected ? null : UcxTransport.transferFailed(status);
  }
}
