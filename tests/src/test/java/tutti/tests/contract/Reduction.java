package tutti.tests.contract;

import java.util.Arrays;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPIException;
import mpi.Op;
import tutti.spi.Collective;
import tutti.tests.contract.Area.Block;

/** An attempt at a reduction. Ranks differ in their buffers only: MPI wants one datatype of all. */
final class Reduction extends Attempt {
  private static final boolean CUT_USER_OPS = Boolean.getBoolean("tutti.coll_cut_user_ops");

  private final Operator operator = trial.operator();
  private final Scalar scalar = trial.scalar();
  private final boolean scatters = Trial.hasBlockPerRank(trial.collective());

  /** The scalars in each block of the operand, which is one block unless the result scatters. */
  private final int[] blocks =
      IntStream.range(0, scatters ? size : 1).map(this::elements).toArray();

  private Op op;

  Reduction(Trial trial, Intracomm comm, Dice dice) throws MPIException {
    super(trial, comm, dice);
  }

  @Override
  Arguments prepare() throws MPIException {
    Shape shape = shape(chooseShape());
    int[] counts = IntStream.of(blocks).map(n -> n / shape.slots.length).toArray();
    int mine = scatters ? rank : 0;

    Area input = area(shape, IntStream.of(blocks).sum());
    Block whole = input.blocks().get(0);
    input.fill(whole, scalar.pack(fold(rank, rank + 1, 0, blocks.length)));

    boolean unused = trial.hasRoot() && rank != root;
    Area output =
        trial.inPlace() ? input : unused && own.oneIn(2) ? null : area(shape, blocks[mine]);
    int ranks = contributors();
    if (ranks > 0) {
      byte[] result =
          scalar.pack(fold(0, ranks, mine, mine + 1), operator == Operator.AVG ? ranks : 1);
      output.expect(new Block(shape, counts[mine], 0), result);
    }
    if (scatters && trial.inPlace()) {
      input.ignore(new Block(shape, whole.items() - counts[mine], counts[mine] * shape.extent()));
    }

    Arguments arguments = new Arguments().buffer(input);
    if (!trial.inPlace()) {
      arguments.buffer(output);
    }
    if (trial.collective() == Collective.REDUCE_SCATTER) {
      arguments.add(int[].class, counts);
    } else {
      arguments.add(counts[0]);
    }
    op = operator.isUser() ? userOp(shape, counts[0]) : operator.predefined();
    return arguments.add(Datatype.class, shape.type).add(Op.class, op);
  }

  @Override
  public void freeHandles() throws MPIException {
    super.freeHandles();
    if (operator.isUser()) {
      op.free();
    }
  }

  private Shape.Kind chooseShape() {
    // Predefined operations take derived types of one primitive only.
    if (scalar.fields.length > 1 || common.oneIn(2)) {
      return Shape.Kind.PREDEFINED;
    }
    return common.pick(Shape.Kind.values());
  }

  private Op userOp(Shape shape, int count) {
    int whole = scatters || CUT_USER_OPS ? UserOperation.ANY_COUNT : count;
    return new Op(new UserOperation(operator, shape, whole), operator == Operator.USER_COMMUTATIVE);
  }

  /** Returns how many ranks, from the first, make up this rank's result. */
  private int contributors() {
    return switch (trial.collective()) {
      case REDUCE -> rank == root ? size : 0;
      case SCAN -> rank + 1;
      case EXSCAN -> rank;
      default -> size;
    };
  }

  /** Reduces a range of blocks over a range of ranks, in rank order. */
  private long[] fold(int fromRank, int toRank, int fromBlock, int toBlock) {
    int fields = scalar.fields.length;
    long[] result = new long[Arrays.stream(blocks, fromBlock, toBlock).sum() * fields];
    int at = 0;
    for (int block = fromBlock; block < toBlock; block++) {
      long[] sum = operand(fromRank, block);
      for (int peer = fromRank + 1; peer < toRank; peer++) {
        operator.fold(scalar, sum, operand(peer, block));
      }
      System.arraycopy(sum, 0, result, at, sum.length);
      at += sum.length;
    }
    return result;
  }

  private long[] operand(int peer, int block) {
    return operator.operand(scalar, blocks[block], common.fork(peer).fork(block));
  }
}
