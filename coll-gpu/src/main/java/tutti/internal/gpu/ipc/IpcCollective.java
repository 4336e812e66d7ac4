package tutti.internal.gpu.ipc;

import tutti.internal.gpu.team.BlockMap;
import tutti.internal.gpu.team.CountCheck;
import tutti.internal.gpu.team.GpuTeam;
import tutti.internal.reduce.Kernel;
import tutti.spi.Collective;

/**
 * One collective through the exported scratch. In each round a rank copies the next segment of what
 * it sends into one half of its lease ("in"), and its peers copy or reduce straight from there
 * ("out").
 *
 * <pre>
 * in 0 | out 0, in 1 | out 1, in 2 | ... | out n-1 |
 * </pre>
 *
 * At each bar a rank waits for its stream and then joins a barrier on the host. So no kernel waits
 * for another process, a half is read before it is written again, and n rounds cost n + 1 barriers.
 * Where each peer gets a block of its own, a half is divided into one cell for each peer.
 */
final class IpcCollective {
  /** Above this, the reads that slicing saves outweigh its extra barrier. */
  private static final long SLICE_ABOVE = 4 << 20;

  private final IpcPath path;
  private final GpuTeam team;
  private final Runnable done;
  private final int rank;
  private final int size;
  private final BlockMap callBlocks;

  /** Exchanges that run one after the other. Their longest blocks are equally long. */
  private final BlockMap[] stages;

  private final long[] places;

  /** The longest block that any rank sends to another in a stage, once the ranks have compared. */
  private long longest;

  private int stage;
  private long at;
  private long round;

  IpcCollective(IpcPath path, GpuTeam team, Runnable done) {
    this.path = path;
    this.team = team;
    this.done = done;
    rank = team.layout().rank();
    size = team.layout().size();
    callBlocks = BlockMap.of(team.operation(), rank);
    places = new long[2 * size];
    boolean sliced =
        team.operation().collective().kind() == Collective.ALLREDUCE
            && size > 2
            && callBlocks.bytesTo(rank) > Math.min(SLICE_ABOVE, path.halfBytes());
    stages = sliced ? sliced() : new BlockMap[] {callBlocks};
  }

  /** Allreduce as reduce-scatter and allgather: a rank reads twice the message, not p times. */
  private BlockMap[] sliced() {
    long slice = Slices.bytesEach(callBlocks.bytesTo(rank), size, callBlocks.kernel());
    Slices own = new Slices(callBlocks.received(), slice, rank);
    return new BlockMap[] {
      BlockMap.amongAll(
          rank, new Slices(callBlocks.sent(), slice, Slices.EACH), own, callBlocks.kernel()),
      BlockMap.amongAll(rank, own, new Slices(callBlocks.received(), slice, Slices.EACH), null)
    };
  }

  /** The first copy needs nothing of the peers, so the count check serves as the first barrier. */
  void start() {
    for (int peer = 0; peer < size; peer++) {
      // A reduction's own block goes segment by segment with the others.
      if (peer != rank || callBlocks.kernel() != null) {
        longest = Math.max(longest, stages[0].bytesTo(peer));
      }
    }
    team.runUnlessFailed(this::copyIn);
    team.afterStream(() -> CountCheck.compare(team, callBlocks, longest, this::afterCountCheck));
  }

  private void afterCountCheck(long agreed) {
    if (agreed == CountCheck.FAILED) {
      done.run();
      return;
    }
    longest = agreed;
    if (callBlocks.kernel() == null) {
      team.runUnlessFailed(() -> callBlocks.copyOwnBlock(team.stream()));
    }
    step();
  }

  private void step() {
    team.runUnlessFailed(this::copyOut);
    round++;
    at += cellBytes();
    if (at >= longest) {
      at = 0;
      stage++;
    }
    if (stage < stages.length) {
      team.runUnlessFailed(this::copyIn);
    }
    team.afterStream(() -> team.barrier(this::afterBarrier));
  }

  private void afterBarrier() {
    if (stage == stages.length || team.operation().failure() != null) {
      done.run();
    } else {
      step();
    }
  }

  private long cellBytes() {
    int cells = stages[stage].sent().isPerPeer() ? size - 1 : 1;
    return Slices.alignDown(path.halfBytes() / cells, callBlocks.kernel());
  }

  /** Returns where in the sender's scratch this round's segment for a receiver lies. */
  private long cellOffset(int from, int to) {
    int index = stages[stage].sent().isPerPeer() ? Math.floorMod(to - from, size) - 1 : 0;
    return path.half(from, round) + index * cellBytes();
  }

  private long segmentOf(long blockBytes) {
    return Math.min(cellBytes(), blockBytes - at);
  }

  private void copyIn() {
    BlockMap blocks = stages[stage];
    BlockMap.Blocks sent = blocks.sent();
    for (int peer = 0; peer < size; peer++) {
      long bytes = segmentOf(blocks.bytesTo(peer));
      if (peer != rank && bytes > 0) {
        long from = sent.offset(peer) + at;
        team.stream().copy(sent.handle(), from, path.scratch(rank), cellOffset(rank, peer), bytes);
        if (!sent.isPerPeer()) {
          return;
        }
      }
    }
  }

  private void copyOut() {
    BlockMap blocks = stages[stage];
    Kernel kernel = blocks.kernel();
    if (kernel != null) {
      reduce(blocks, kernel);
      return;
    }
    BlockMap.Blocks received = blocks.received();
    // Each rank starts with its neighbour, so that not all read from one device at once.
    for (int distance = 1; distance < size; distance++) {
      int peer = (rank + distance) % size;
      long bytes = segmentOf(blocks.bytesFrom(peer));
      if (bytes > 0) {
        long to = received.offset(peer) + at;
        team.stream()
            .copy(path.scratch(peer), cellOffset(peer, rank), received.handle(), to, bytes);
      }
    }
  }

  /** Reduces a segment in rank order and in one pass. This rank's input is read in place. */
  private void reduce(BlockMap blocks, Kernel kernel) {
    int inputs = 0;
    long bytes = 0;
    for (int peer = 0; peer < size; peer++) {
      if (blocks.bytesFrom(peer) > at) {
        bytes = segmentOf(blocks.bytesFrom(peer));
        places[2 * inputs] = peer == rank ? blocks.sent().handle() : path.scratch(peer);
        places[2 * inputs + 1] =
            peer == rank ? blocks.sent().offset(rank) + at : cellOffset(peer, rank);
        inputs++;
      }
    }
    if (inputs == 0) {
      return;
    }
    long handle = blocks.received().handle();
    long to = blocks.received().offset(rank) + at;
    if (inputs > 1) {
      team.stream().reduce(kernel.operator(), kernel.element(), places, inputs, handle, to, bytes);
      if (kernel.averages()) {
        team.stream().divide(kernel.element(), handle, to, bytes, inputs);
      }
    } else if (places[0] != handle || places[1] != to) {
      team.stream().copy(places[0], places[1], handle, to, bytes);
    }
  }
}
