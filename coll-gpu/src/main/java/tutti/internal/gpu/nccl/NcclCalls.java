package tutti.internal.gpu.nccl;

import java.util.Objects;
import tutti.internal.device.Stream;
import tutti.internal.gpu.team.BlockMap;
import tutti.internal.operand.Operand;
import tutti.internal.operation.Operation;
import tutti.internal.reduce.Kernel;

/** Queues a collective as one NCCL call if NCCL has it, and otherwise as a group of calls. */
final class NcclCalls {
  /** Indexed by the call numbers that {@link Library#queue} takes. */
  private static final String[] NAMES = {
    "ncclAllReduce",
    "ncclReduceScatter",
    "ncclReduce",
    "ncclBroadcast",
    "ncclAllGather",
    "ncclSend",
    "ncclRecv"
  };

  private final Operation operation;
  private final long comm;
  private final Stream stream;
  private final int size;
  private final BlockMap blocks;
  private final NcclOps ops;

  NcclCalls(Operation operation, long comm, Stream stream) {
    this.operation = operation;
    this.comm = comm;
    this.stream = stream;
    size = operation.channel().size();
    blocks = BlockMap.of(operation, operation.channel().rank());
    ops = opsOf(operation);
  }

  private static NcclOps opsOf(Operation operation) {
    return operation.collective().reducer() instanceof Kernel kernel
        ? Objects.requireNonNull(NcclOps.of(kernel))
        : NcclOps.BYTES;
  }

  /** NCCL's kernels load whole elements, and a fault in one would kill the context. */
  static boolean isAligned(Operation operation) {
    long addresses = addressOf(operation.input()) | addressOf(operation.output());
    return (addresses & (opsOf(operation).elementBytes() - 1)) == 0;
  }

  /** The device must be current. */
  void make() {
    Operand input = operation.input();
    Operand output = operation.output();
    long from = addressOf(input);
    long to = addressOf(output);
    int root = operation.peer();
    switch (operation.collective().kind()) {
      case ALLREDUCE -> queue(Library.ALL_REDUCE, from, to, input.bytes(), 0);
      case REDUCE -> queue(Library.REDUCE, from, to, input.bytes(), root);
      case REDUCE_SCATTER_BLOCK -> queue(Library.REDUCE_SCATTER, from, to, output.bytes(), 0);
      case BCAST -> queue(Library.BROADCAST, to, to, output.bytes(), root);
      case ALLGATHER -> queue(Library.ALL_GATHER, from, to, input.bytes(), 0);
      case REDUCE_SCATTER -> inGroup(() -> reduceToEach(to));
      default -> {
        blocks.copyOwnBlock(stream);
        inGroup(this::exchange);
      }
    }
  }

  private static long addressOf(Operand operand) {
    return operand.bytes() == 0 ? 0 : operand.handle() + operand.at();
  }

  private static long addressOf(BlockMap.Blocks blocks, int peer) {
    return blocks.handle() + blocks.offset(peer);
  }

  private void reduceToEach(long to) {
    for (int peer = 0; peer < size; peer++) {
      long target = peer == blocks.rank() ? to : 0;
      queue(Library.REDUCE, addressOf(blocks.sent(), peer), target, blocks.bytesTo(peer), peer);
    }
  }

  private void exchange() {
    for (int peer = 0; peer < size; peer++) {
      if (peer != blocks.rank() && blocks.bytesTo(peer) > 0) {
        queue(Library.SEND, addressOf(blocks.sent(), peer), 0, blocks.bytesTo(peer), peer);
      }
      if (peer != blocks.rank() && blocks.bytesFrom(peer) > 0) {
        queue(Library.RECEIVE, 0, addressOf(blocks.received(), peer), blocks.bytesFrom(peer), peer);
      }
    }
  }

  /** Always ends the group, since an open one would capture the thread's later calls. */
  private static void inGroup(Runnable calls) {
    Library.check("ncclGroupStart", Library.groupStart());
    int ended;
    try {
      calls.run();
    } finally {
      ended = Library.groupEnd();
    }
    Library.check("ncclGroupEnd", ended);
  }

  private void queue(int call, long from, long to, long bytes, int peer) {
    if (bytes > 0) {
      long count = bytes / ops.elementBytes();
      Library.check(
          NAMES[call],
          Library.queue(call, from, to, count, ops.type(), ops.op(), peer, comm, stream.handle()));
    }
  }
}
