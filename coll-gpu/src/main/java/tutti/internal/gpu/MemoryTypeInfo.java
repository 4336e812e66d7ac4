package tutti.internal.gpu;

import java.util.Arrays;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.coll.CollectiveTraits;
import tutti.internal.gpu.team.BlockMap;
import tutti.internal.gpu.team.CountCheck;
import tutti.internal.operand.Operand;
import tutti.internal.operation.Operation;
import tutti.internal.reduce.Kernel;
import tutti.spi.Collective;

/**
 * What the ranks exchange before a large collective: whether a rank's buffers are on its device,
 * and which call it makes. The paths rely on all ranks making the same call.
 */
final class MemoryTypeInfo {
  enum Result {
    ALL_ON_DEVICES,
    SOME_ON_DEVICES,
    ON_THE_HOST,
    MISMATCH
  }

  // The words of a record.
  private static final int MEMORY = 0;
  private static final int BYTES = 1;
  private static final int KIND = 2;
  private static final int BALANCE = 3;
  private static final int SMALL = 4;
  private static final int CLAIM = 5;
  private static final int AHEAD = 6;
  private static final int WORDS = 7;

  private static final long STAGED = 0;
  private static final long EMPTY = 1;
  private static final long ON_DEVICE = 2;

  private MemoryTypeInfo() {}

  /** Returns whether a path can use this rank's operands in place, without staging. */
  static boolean isReady(Operation operation) {
    return operation.input().isDeviceReady() && operation.output().isDeviceReady();
  }

  /** Returns whether this rank's part of the call can run on its device. */
  static boolean isUsable(Operation operation) {
    return isReady(operation) && operation.failure() == null && !operation.output().isOwnShort();
  }

  /**
   * Returns this rank's record, with its claim for path nccl, and whether it has launched ahead.
   */
  static long[] of(Operation operation, long claim, boolean launchedAhead) {
    boolean empty = operation.input().bytes() == 0 && operation.output().bytes() == 0;
    long memory = !isUsable(operation) ? STAGED : empty ? EMPTY : ON_DEVICE;
    return new long[] {
      memory,
      operation.collective().selectionBytes(),
      kindOf(operation),
      balanceOf(operation),
      hasSmallReceiveBlock(operation) ? 1 : 0,
      claim,
      launchedAhead ? 1 : 0
    };
  }

  /** Returns whether an output block is small enough that its sender may send fewer bytes. */
  private static boolean hasSmallReceiveBlock(Operation operation) {
    Operand output = operation.output();
    for (int block = 0; block < output.blocks(); block++) {
      if (output.bytes(block) > 0 && output.bytes(block) <= CollectiveTraits.SHORT_BYTES) {
        return true;
      }
    }
    return false;
  }

  /** Returns a number that sums to 0 over the ranks if their arrays of counts match. */
  private static long balanceOf(Operation operation) {
    var channel = operation.channel();
    return switch (operation.collective().kind()) {
      case GATHERV, SCATTERV, ALLGATHERV, ALLTOALLV, ALLTOALLW, REDUCE_SCATTER ->
          CountCheck.balance(BlockMap.of(operation, channel.rank()), channel.size());
      default -> 0;
    };
  }

  static boolean isBalanced(long[] infos) {
    return sum(infos, BALANCE) == 0;
  }

  static boolean anyLaunchedAhead(long[] infos) {
    return sum(infos, AHEAD) > 0;
  }

  private static long sum(long[] infos, int word) {
    long sum = 0;
    for (int at = word; at < infos.length; at += WORDS) {
      sum += infos[at];
    }
    return sum;
  }

  static long[] claims(long[] infos) {
    long[] claims = new long[infos.length / WORDS];
    Arrays.setAll(claims, rank -> infos[rank * WORDS + CLAIM]);
    return claims;
  }

  @SuppressWarnings("EnumOrdinal") // Every rank runs the same version.
  private static long kindOf(Operation operation) {
    long kind = (long) operation.collective().kind().ordinal() << 32 | operation.peer();
    return operation.collective().reducer() instanceof Kernel kernel
        ? kind | (long) kernel.operator().ordinal() << 40 | (long) kernel.element().ordinal() << 48
        : kind;
  }

  /**
   * Compares all ranks' records, and fails the operation if their calls differ. If their sizes are
   * equal, the host's algorithms need not check them again.
   */
  static Result compare(long[] infos, Operation operation) {
    Collective kind = operation.collective().kind();
    long ownBytes = operation.collective().selectionBytes();
    boolean some = false;
    boolean all = true;

    boolean equal = true;
    boolean small = false;
    for (int at = 0; at < infos.length; at += WORDS) {
      some |= infos[at + MEMORY] == ON_DEVICE;
      all &= infos[at + MEMORY] != STAGED;
      long bytes = infos[at + BYTES];
      equal &= bytes == ownBytes;
      small |= infos[at + SMALL] != 0;
      if ((!equal && !CollectiveTraits.mayBeShort(kind)) || infos[at + KIND] != kindOf(operation)) {
        operation.fail(
            new Failure(
                ErrorClass.TRUNCATE,
                "this rank's %s of %s bytes does not match the call of rank %s, of %s; make the same collectives in the same order, with matching counts, roots, types and operations"
                    .formatted(kind, ownBytes, at / WORDS, bytes)));
        return Result.MISMATCH;
      }
    }
    boolean balanced = isBalanced(infos);
    if (equal && balanced) {
      operation.collective().agree();
    }
    // Only the host's algorithms serve a block that is shorter than its receive count, and they
    // report counts that differ although every rank knows them all.
    boolean mayBeShort = small && CollectiveTraits.mayBeShort(kind);
    return !some || !equal || (!balanced && (mayBeShort || CollectiveTraits.isSized(kind)))
        ? Result.ON_THE_HOST
        : all ? Result.ALL_ON_DEVICES : Result.SOME_ON_DEVICES;
  }
}
