package tutti.tests.soak;

import static mpi.MPI.INT;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * A burst of one rooted collective whose receivers start late. Meanwhile they poll, as a rank busy
 * with other messages does, so the transport takes in all that is sent to them.
 *
 * <p>UCX never gives back what it took for a queue. The first burst of a long run would therefore
 * hide in the warm-up, and so each burst judges its own growth.
 */
record RunAhead(Kind kind, int count, int calls, int root) {
  enum Kind {
    BCAST,
    SCATTER,
    REDUCE,
    GATHER
  }

  private static final long LATE_NANOS = 300_000_000;
  private static final long SETTLING_NANOS = 15_000_000_000L;
  private static final long MOST_GROWTH_KIB = 4 << 10;
  private static final long KIB_OF_A_SENDER = 4 << 10;
  private static final int MOST_CALLS = 4000;
  private static final int MOST_INTS = 4 << 20;

  static RunAhead draw(SplittableRandom dice, int ranks) {
    Kind kind = Kind.values()[dice.nextInt(Kind.values().length)];
    int count = 1 << dice.nextInt(17);
    return new RunAhead(kind, count, Math.min(MOST_CALLS, MOST_INTS / count), dice.nextInt(ranks));
  }

  void run(Intracomm comm) throws MPIException {
    int rank = comm.getRank();
    int size = comm.getSize();
    int[] block = new int[count];
    int[] all = new int[rank == root ? size * count : 0];
    long before = Gauge.RESIDENT.read();
    comm.barrier();
    if ((rank == root) == (kind == Kind.REDUCE || kind == Kind.GATHER)) {
      for (long start = System.nanoTime(); System.nanoTime() - start < LATE_NANOS; ) {
        comm.iProbe(MPI.ANY_SOURCE, MPI.ANY_TAG);
      }
    }
    for (int call = 0; call < calls; call++) {
      call(comm, block, all, call * size);
    }
    checkGrowth(before, MOST_GROWTH_KIB + size * KIB_OF_A_SENDER);
  }

  /** The JIT compiler can take as much as a queue, but gives it back within seconds. */
  private void checkGrowth(long before, long allowed) {
    long start = System.nanoTime();
    for (long growth; (growth = Gauge.RESIDENT.read() - before) > allowed; Gauge.trimMalloc()) {
      if (System.nanoTime() - start > SETTLING_NANOS) {
        throw new AssertionError("memory is not flat: " + this + " took " + growth + " KiB");
      }
      LockSupport.parkNanos(LATE_NANOS);
    }
  }

  /** Rank r's block holds {@code base + r} throughout. */
  private void call(Intracomm comm, int[] block, int[] all, int base) throws MPIException {
    int rank = comm.getRank();
    int size = comm.getSize();
    int blocks = rank == root ? size : 0;
    Arrays.fill(block, kind == Kind.SCATTER ? -1 : base + rank);
    switch (kind) {
      case BCAST -> {
        comm.bcast(block, count, INT, root);
        expect(block, 0, base + root);
      }
      case SCATTER -> {
        for (int other = 0; other < blocks; other++) {
          Arrays.fill(all, other * count, (other + 1) * count, base + other);
        }
        comm.scatter(all, count, INT, block, count, INT, root);
        expect(block, 0, base + rank);
      }
      case REDUCE -> {
        comm.reduce(block, all, count, INT, MPI.SUM, root);
        if (rank == root) {
          expect(all, 0, size * base + size * (size - 1) / 2);
        }
      }
      case GATHER -> {
        comm.gather(block, count, INT, all, count, INT, root);
        for (int other = 0; other < blocks; other++) {
          expect(all, other * count, base + other);
        }
      }
    }
  }

  private void expect(int[] array, int from, int value) {
    for (int i = from; i < from + count; i++) {
      if (array[i] != value) {
        throw new AssertionError(
            "wrong result: element %d in %s is %d, not %d".formatted(i, this, array[i], value));
      }
    }
  }
}
