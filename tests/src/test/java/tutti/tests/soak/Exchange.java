package tutti.tests.soak;

import static mpi.MPI.INT;
import static mpi.MPI.SUM;

import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;

/** One random call with its buffers. Any rank can work out what any other contributes. */
final class Exchange {
  private enum Kind {
    BARRIER,
    BCAST,
    REDUCE,
    ALLREDUCE,
    PERSISTENT_ALLREDUCE,
    SCAN,
    REDUCE_SCATTER,
    GATHER,
    SCATTER,
    ALLGATHER,
    ALLTOALL,
    SHIFT
  }

  /** Counts reach 2 to this power, for blocks of 256 KiB and buffers of several times that. */
  private static final int MOST_BITS = 16;

  /** Fills what the call must leave alone, which includes one element past every result. */
  private static final int UNTOUCHED = 0x5a5a5a5a;

  private final Intracomm comm;
  private final int rank;
  private final int size;
  private final int tag;
  private final Kind kind;
  private final boolean blocking;
  private final int count;
  private final int root;
  private final int salt;
  private final IntBuffer sent;
  private final IntBuffer received;
  private final List<Request> requests = new ArrayList<>();

  Exchange(Intracomm comm, int tag, SplittableRandom dice, SplittableRandom own)
      throws MPIException {
    this.comm = comm;
    this.tag = tag;
    rank = comm.getRank();
    size = comm.getSize();
    kind = Kind.values()[dice.nextInt(Kind.values().length)];
    blocking = dice.nextInt(4) == 0;
    count = dice.nextInt(1 + (1 << dice.nextInt(MOST_BITS + 1)));
    root = Math.floorMod(dice.nextInt(), size);
    salt = dice.nextInt();
    boolean sendsToEach = List.of(Kind.SCATTER, Kind.ALLTOALL, Kind.REDUCE_SCATTER).contains(kind);
    sent = allocate(sendsToEach ? size * count : count, own);
    received = allocate(resultLength() + 1, own);
    for (int i = 0; i < sent.limit(); i++) {
      sent.put(i, value(rank, i));
    }
    for (int i = 0; i < received.limit(); i++) {
      received.put(i, kind == Kind.BCAST && rank == root && i < count ? sent.get(i) : UNTOUCHED);
    }
  }

  private static IntBuffer allocate(int length, SplittableRandom own) {
    return own.nextInt(3) == 0 ? MPI.newIntBuffer(length) : IntBuffer.allocate(length);
  }

  void start() throws MPIException {
    Object in = sent.hasArray() ? sent.array() : sent;
    Object out = received.hasArray() ? received.array() : received;
    if (blocking) {
      call(in, out);
    } else {
      requests.add(post(in, out));
    }
  }

  private void call(Object in, Object out) throws MPIException {
    switch (kind) {
      case BARRIER -> comm.barrier();
      case BCAST -> comm.bcast(out, count, INT, root);
      case REDUCE -> comm.reduce(in, out, count, INT, SUM, root);
      case ALLREDUCE, PERSISTENT_ALLREDUCE -> comm.allReduce(in, out, count, INT, SUM);
      case SCAN -> comm.scan(in, out, count, INT, SUM);
      case REDUCE_SCATTER -> comm.reduceScatterBlock(in, out, count, INT, SUM);
      case GATHER -> comm.gather(in, count, INT, out, count, INT, root);
      case SCATTER -> comm.scatter(in, count, INT, out, count, INT, root);
      case ALLGATHER -> comm.allGather(in, count, INT, out, count, INT);
      case ALLTOALL -> comm.allToAll(in, count, INT, out, count, INT);
      case SHIFT -> comm.sendRecv(in, count, INT, next(), tag, out, count, INT, previous(), tag);
    }
  }

  private Request post(Object in, Object out) throws MPIException {
    return switch (kind) {
      case BARRIER -> comm.iBarrier();
      case BCAST -> comm.iBcast(out, count, INT, root);
      case REDUCE -> comm.iReduce(in, out, count, INT, SUM, root);
      case ALLREDUCE -> comm.iAllReduce(in, out, count, INT, SUM);
      case PERSISTENT_ALLREDUCE -> {
        Prequest request = comm.allReduceInit(in, out, count, INT, SUM);
        request.start();
        yield request;
      }
      case SCAN -> comm.iScan(in, out, count, INT, SUM);
      case REDUCE_SCATTER -> comm.iReduceScatterBlock(in, out, count, INT, SUM);
      case GATHER -> comm.iGather(in, count, INT, out, count, INT, root);
      case SCATTER -> comm.iScatter(in, count, INT, out, count, INT, root);
      case ALLGATHER -> comm.iAllGather(in, count, INT, out, count, INT);
      case ALLTOALL -> comm.iAllToAll(in, count, INT, out, count, INT);
      case SHIFT -> {
        requests.add(comm.iSend(in, count, INT, next(), tag));
        yield comm.iRecv(out, count, INT, previous(), tag);
      }
    };
  }

  void await(boolean byTesting) throws MPIException {
    for (Request request : requests) {
      while (byTesting && !request.test()) {
        Thread.onSpinWait();
      }
      request.waitFor();
      if (request instanceof Prequest) {
        request.free();
      }
    }
  }

  IntBuffer received() {
    return received;
  }

  void check() {
    int length = resultLength();
    for (int i = 0; i < received.limit(); i++) {
      compare("receive", received, i, i < length ? expected(i) : UNTOUCHED);
    }
    for (int i = 0; i < sent.limit(); i++) {
      compare("send", sent, i, value(rank, i));
    }
  }

  private static void compare(String role, IntBuffer buffer, int index, int expected) {
    if (buffer.get(index) != expected) {
      throw new AssertionError(
          "wrong result: element %d of the %s buffer is %d, not %d"
              .formatted(index, role, buffer.get(index), expected));
    }
  }

  private int resultLength() {
    return switch (kind) {
      case GATHER, ALLGATHER, ALLTOALL -> size * count;
      default -> count;
    };
  }

  private int expected(int i) {
    return switch (kind) {
      case BARRIER -> UNTOUCHED;
      case BCAST -> value(root, i);
      case REDUCE -> rank == root ? sum(size, i) : UNTOUCHED;
      case ALLREDUCE, PERSISTENT_ALLREDUCE -> sum(size, i);
      case SCAN -> sum(rank + 1, i);
      case REDUCE_SCATTER -> sum(size, rank * count + i);
      case GATHER -> rank == root ? value(i / count, i % count) : UNTOUCHED;
      case SCATTER -> value(root, rank * count + i);
      case ALLGATHER -> value(i / count, i % count);
      case ALLTOALL -> value(i / count, rank * count + i % count);
      case SHIFT -> value(previous(), i);
    };
  }

  /** The shift makes it non-linear, so that no sum of the wrong ranks comes out right. */
  private int value(int contributor, int index) {
    int mixed = (salt + index + (contributor << 24)) * 0x9e3779b1;
    return (mixed ^ mixed >>> 15) * 0x85ebca6b;
  }

  private int sum(int ranks, int index) {
    int sum = 0;
    for (int contributor = 0; contributor < ranks; contributor++) {
      sum += value(contributor, index);
    }
    return sum;
  }

  private int next() {
    return (rank + root) % size;
  }

  private int previous() {
    return (rank - root + size) % size;
  }

  @Override
  public String toString() {
    return "%s %s of %d ints as rank %d of %d, root or shift %d"
        .formatted(blocking ? "blocking" : "non-blocking", kind, count, rank, size, root);
  }
}
