package tutti.internal.gpu.nccl;

import tutti.internal.ErrorClass;
import tutti.internal.Failure;

/**
 * Lets a rank abort its NCCL communicator only when all ranks have ended their use of it. An abort
 * drops data that a peer has yet to receive, and may give a peer's kernel wrong data.
 *
 * <p>Messages follow the {@link Tree}. A failure spreads to all ranks, and ends their use. Ends
 * gather towards rank 0, which sends the abort back. No rank waits for any of this.
 */
final class Teardown {
  interface Listener {
    void fail(Throwable cause);

    /** Hears that all ranks have ended, the one with the fewest launches after so many. */
    void abort(long fewestLaunches);
  }

  // The kinds of messages. A failure carries its rank, and the others the fewest launches.
  private static final long FAILURE = 0;
  private static final long END = 1;
  private static final long ABORT = 2;

  private final TeardownChannel channel;
  private final long key;
  private final int rank;
  private final int[] processes;
  private final Listener listener;

  /** The ends that have yet to come, from this rank and its children. */
  private int missing;

  private long fewest = Long.MAX_VALUE;
  private long failedRank;

  Teardown(TeardownChannel channel, long key, int rank, int[] processes, Listener listener) {
    this.channel = channel;
    this.key = key;
    this.rank = rank;
    this.processes = processes;
    this.listener = listener;
    missing = 1 + Tree.children(rank, processes.length).length;
    failedRank = rank;
  }

  /** Passes on this rank's first failure, or the first that it has heard of. */
  void reportFailure() {
    send(Tree.neighbours(rank, processes.length), FAILURE, failedRank);
  }

  /** Notes that this rank, or all ranks below a child, will launch no more. */
  void end(long launches) {
    fewest = Math.min(fewest, launches);
    if (--missing == 0 && rank == 0) {
      abort(fewest);
    } else if (missing == 0) {
      send(new int[] {Tree.parent(rank)}, END, fewest);
    }
  }

  void receive(long kind, long value) {
    if (kind == FAILURE) {
      failedRank = value;
      listener.fail(
          new Failure(
              ErrorClass.OTHER,
              "NCCL failed on rank " + value + " of the communicator; its error says why"));
    } else if (kind == END) {
      end(value);
    } else {
      abort(value);
    }
  }

  private void abort(long launches) {
    send(Tree.children(rank, processes.length), ABORT, launches);
    channel.remove(key);
    listener.abort(launches);
  }

  private void send(int[] ranks, long kind, long value) {
    for (int peer : ranks) {
      channel.send(processes[peer], key, kind, value);
    }
  }
}
