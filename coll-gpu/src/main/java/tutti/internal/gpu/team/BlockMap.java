package tutti.internal.gpu.team;

import org.jspecify.annotations.Nullable;
import tutti.internal.device.Stream;
import tutti.internal.operand.Operand;
import tutti.internal.operation.Operation;
import tutti.internal.reduce.Kernel;
import tutti.spi.Collective;

/**
 * A collective as the blocks that one rank sends and receives, each going straight to the rank that
 * needs it. A reduction combines all that a rank receives; other collectives keep each block.
 *
 * @param sent the blocks sent, of which only those with {@link #bytesTo} above 0 exist
 * @param received the blocks received, of which only those with {@link #bytesFrom} above 0 exist
 * @param kernel what combines the blocks received, or null if they are kept apart
 */
public record BlockMap(
    int rank, int root, Pairs pairs, Blocks sent, Blocks received, @Nullable Kernel kernel) {
  /** Which pairs of ranks have a block between them. A rank may be paired with itself. */
  public enum Pairs {
    ALL,
    TO_ROOT,
    FROM_ROOT,
    PREFIX,
    EXCLUSIVE_PREFIX
  }

  /** The blocks that a rank sends, or those that it receives, in one allocation. */
  public interface Blocks {
    long handle();

    /** Returns where in the allocation the block for, or from, a rank lies. */
    long offset(int peer);

    long bytes(int peer);

    /** Returns whether each peer has a block of its own, rather than all sharing one. */
    boolean isPerPeer();
  }

  private record OperandBlocks(Operand operand, boolean isPerPeer) implements Blocks {
    @Override
    public long handle() {
      return operand.handle();
    }

    @Override
    public long offset(int peer) {
      return operand.at() + (isPerPeer ? operand.offset(peer) : 0);
    }

    @Override
    public long bytes(int peer) {
      return isPerPeer ? operand.bytes(peer) : operand.bytes();
    }
  }

  /**
   * Describes a collective. Handles and offsets are valid once its operands are open on the device.
   */
  public static BlockMap of(Operation operation, int rank) {
    Collective collective = operation.collective().kind();
    Pairs pairs =
        switch (collective) {
          case REDUCE, GATHER, GATHERV -> Pairs.TO_ROOT;
          case BCAST, SCATTER, SCATTERV -> Pairs.FROM_ROOT;
          case SCAN -> Pairs.PREFIX;
          case EXSCAN -> Pairs.EXCLUSIVE_PREFIX;
          default -> Pairs.ALL;
        };
    boolean scatters =
        switch (collective) {
          case SCATTER, SCATTERV, REDUCE_SCATTER, REDUCE_SCATTER_BLOCK -> true;
          case ALLTOALL, ALLTOALLV, ALLTOALLW -> true;
          default -> false;
        };
    boolean gathers =
        switch (collective) {
          case GATHER, GATHERV, ALLGATHER, ALLGATHERV, ALLTOALL, ALLTOALLV, ALLTOALLW -> true;
          default -> false;
        };
    Operand source = collective == Collective.BCAST ? operation.output() : operation.input();
    return new BlockMap(
        rank,
        operation.peer(),
        pairs,
        new OperandBlocks(source, scatters),
        new OperandBlocks(operation.output(), gathers),
        operation.collective().reducer() instanceof Kernel kernel ? kernel : null);
  }

  /** Describes an exchange between all pairs of ranks. */
  public static BlockMap amongAll(int rank, Blocks sent, Blocks received, @Nullable Kernel kernel) {
    return new BlockMap(rank, 0, Pairs.ALL, sent, received, kernel);
  }

  private boolean sends(int from, int to) {
    return switch (pairs) {
      case ALL -> true;
      case TO_ROOT -> to == root;
      case FROM_ROOT -> from == root;
      case PREFIX -> from <= to;
      case EXCLUSIVE_PREFIX -> from < to;
    };
  }

  public long bytesTo(int peer) {
    return sends(rank, peer) ? sent.bytes(peer) : 0;
  }

  public long bytesFrom(int peer) {
    return sends(peer, rank) ? received.bytes(peer) : 0;
  }

  /** Queues the copy of the block that this rank sends to itself, unless it is in place. */
  public void copyOwnBlock(Stream stream) {
    long bytes = bytesTo(rank);
    if (bytes > 0
        && (sent.handle() != received.handle() || sent.offset(rank) != received.offset(rank))) {
      stream.copy(
          sent.handle(), sent.offset(rank), received.handle(), received.offset(rank), bytes);
    }
  }
}
