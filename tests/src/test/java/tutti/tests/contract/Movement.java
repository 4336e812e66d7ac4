package tutti.tests.contract;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.ToIntFunction;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPIException;
import tutti.spi.Collective;
import tutti.tests.contract.Area.Block;

/**
 * An attempt at a collective that only moves data. Every rank chooses its own datatypes and its own
 * placement of blocks. A message's size and content follow from a key that both ends can compute.
 */
final class Movement extends Attempt {
  private final Arguments arguments = new Arguments();

  Movement(Trial trial, Intracomm comm, Dice dice) throws MPIException {
    super(trial, comm, dice);
  }

  @Override
  Arguments prepare() throws MPIException {
    switch (trial.collective()) {
      case BARRIER -> {}
      case BCAST -> one(root, rank == root);
      case GATHER, GATHERV -> gather(rank == root);
      case ALLGATHER, ALLGATHERV -> gather(true);
      case SCATTER, SCATTERV -> scatter();
      case ALLTOALL, ALLTOALLV, ALLTOALLW -> {
        perRank(peer -> rank * size + peer, true);
        perRank(peer -> peer * size + rank, false);
      }
      default -> throw new IllegalArgumentException(trial + " needs an operator");
    }
    return arguments;
  }

  private void gather(boolean collects) throws MPIException {
    if (!(collects && trial.inPlace())) {
      one(rank, true);
    }
    if (collects) {
      perRank(peer -> peer, false);
    } else if (!trial.inPlace()) {
      unused();
    }
  }

  private void scatter() throws MPIException {
    if (rank == root) {
      perRank(peer -> peer, true);
    } else if (!trial.inPlace()) {
      unused();
    }
    if (!(rank == root && trial.inPlace())) {
      one(rank, false);
    }
  }

  /** Adds the arguments of a buffer that holds one message. */
  private void one(int key, boolean sent) throws MPIException {
    Area area = area(anyShape(), elements(key));
    Block block = area.blocks().get(0);
    place(area, block, key, sent);
    arguments.buffer(area).add(block.items()).add(Datatype.class, block.shape().type);
  }

  /** Adds the arguments of a buffer that holds a message for each rank. */
  private void perRank(IntUnaryOperator keyOfPeer, boolean sent) throws MPIException {
    List<Block> blocks = layOut(keyOfPeer);
    Area area = area(blocks);
    for (int peer = 0; peer < size; peer++) {
      boolean present = sent || (trial.inPlace() && peer == rank);
      place(area, blocks.get(peer), keyOfPeer.applyAsInt(peer), present);
    }
    arguments.buffer(area);
    Datatype type = blocks.get(0).shape().type;
    if (!trial.blocksDiffer()) {
      arguments.add(blocks.get(0).items()).add(Datatype.class, type);
      return;
    }
    arguments.add(int[].class, column(blocks, Block::items));
    if (typesDiffer()) {
      arguments.add(int[].class, column(blocks, Block::offset));
      arguments.add(
          Datatype[].class, blocks.stream().map(b -> b.shape().type).toArray(Datatype[]::new));
    } else {
      arguments.add(int[].class, column(blocks, b -> b.offset() / b.shape().extent()));
      arguments.add(Datatype.class, type);
    }
  }

  /** Adds the arguments that only the root looks at. */
  private void unused() throws MPIException {
    arguments.buffer(null);
    if (trial.blocksDiffer()) {
      arguments.add(int[].class, null).add(int[].class, null);
    } else {
      arguments.add(own.below(3));
    }
    arguments.add(Datatype.class, own.pick(Scalar.values()).type);
  }

  /** Where the call has displacements, the blocks mostly lie out of order and with gaps between. */
  private List<Block> layOut(IntUnaryOperator keyOfPeer) throws MPIException {
    boolean scattered = trial.blocksDiffer() && !own.oneIn(4);
    List<Integer> order = own.permutation(size);
    if (!scattered) {
      Collections.sort(order);
    }
    List<Block> blocks = new ArrayList<>(Collections.nCopies(size, null));
    Shape shape = anyShape();
    int offset = 0;
    for (int peer : order) {
      if (scattered) {
        offset += own.below(3) * (typesDiffer() ? 1 + own.below(8) : shape.extent());
      }
      int items = elements(keyOfPeer.applyAsInt(peer)) / shape.slots.length;
      blocks.set(peer, new Block(shape, items, offset));
      if (typesDiffer()) {
        offset += shape.end(items);
        shape = anyShape();
      } else {
        offset += items * shape.extent();
      }
    }
    return blocks;
  }

  private void place(Area area, Block block, int key, boolean present) {
    byte[] message = common.fork(key).noise(trial.scalar(), elements(key) * trial.scalar().size);
    if (present) {
      area.fill(block, message);
    } else {
      area.expect(block, message);
    }
  }

  private Shape anyShape() throws MPIException {
    return shape(own.oneIn(3) ? Shape.Kind.PREDEFINED : own.pick(Shape.Kind.values()));
  }

  private boolean typesDiffer() {
    return trial.collective() == Collective.ALLTOALLW;
  }

  private static int[] column(List<Block> blocks, ToIntFunction<Block> field) {
    return blocks.stream().mapToInt(field).toArray();
  }
}
