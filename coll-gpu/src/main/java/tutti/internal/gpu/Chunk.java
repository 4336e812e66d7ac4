package tutti.internal.gpu;

import org.jspecify.annotations.Nullable;
import tutti.internal.Failure;
import tutti.internal.device.Pinned;
import tutti.internal.memory.Block;
import tutti.internal.memory.BlockPool;
import tutti.internal.op.Operation;

/**
 * Host memory for one segment. It is pinned unless the operation has failed: a failed rank no
 * longer uses its device, but must still take what its peers send.
 */
record Chunk(long address, @Nullable Pinned pinned, @Nullable Block block, BlockPool blocks) {
  static Chunk take(Ranks ranks) {
    Operation operation = ranks.operation();
    BlockPool blocks = operation.pool().blocks();
    if (operation.failure() == null) {
      try {
        Pinned pinned = Pinned.of(ranks.device());
        return new Chunk(pinned.take(), pinned, null, blocks);
      } catch (Failure failure) {
        operation.fail(failure);
      }
    }
    Block block = blocks.take(Pinned.CHUNK_BYTES);
    return new Chunk(block.address(), null, block, blocks);
  }

  /** Gives it back, once neither the device nor the transport uses it. */
  void give() {
    if (pinned != null) {
      pinned.give(address);
    } else if (block != null) {
      blocks.give(block);
    }
  }
}
