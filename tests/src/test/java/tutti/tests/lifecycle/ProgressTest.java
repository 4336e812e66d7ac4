package tutti.tests.lifecycle;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static tutti.tests.lifecycle.Ranks.await;
import static tutti.tests.lifecycle.Ranks.rank;

import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import mpi.Comm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Cases;
import tutti.tests.launch.Coll;
import tutti.tests.launch.Mirror;

/**
 * A waiting rank holds up neither its other operations nor the collector. Each case deadlocks if it
 * does, so none depends on timing.
 */
public class ProgressTest {
  private static final int HEAP_MIB = 48;
  private static final int LONG_MESSAGE = 1 << 19;
  private static final int[] LENGTHS = {2, LONG_MESSAGE};

  /** A blocking call that cannot return on rank 0 before rank 1 has made it. */
  private interface Wait {
    void on(Intracomm comm, Object data, int length) throws MPIException;
  }

  private record NamedWait(String name, Wait call) {}

  private static final List<NamedWait> WAITS =
      List.of(
          new NamedWait("barrier", (c, data, n) -> c.barrier()),
          new NamedWait("bcast", (c, data, n) -> c.bcast(data, n, MPI.INT, 1)),
          new NamedWait("reduce", (c, data, n) -> c.reduce(data, n, MPI.INT, MPI.MAX, 0)),
          new NamedWait("allReduce", (c, data, n) -> c.allReduce(data, n, MPI.INT, MPI.MAX)),
          new NamedWait("allGather", (c, data, n) -> c.allGather(data, n / 2, MPI.INT)),
          new NamedWait("send", (c, data, n) -> pass(c, data, n, 0)),
          new NamedWait("recv", (c, data, n) -> pass(c, data, n, 1)));

  @SuppressWarnings("UnusedVariable") // Keeps a compiler from removing the allocations.
  private static volatile byte[] garbage;

  @DataProvider
  public Object[] colls() {
    return Coll.values();
  }

  @Test(dataProvider = "colls")
  public void aWaitingRankHoldsNothingUp(Coll coll) {
    coll.launch(ProgressTest.class).jvmOption("-Xmx" + HEAP_MIB + "m").runCases();
  }

  public static void main(String[] args) throws MPIException {
    Cases cases = new Cases();
    for (NamedWait wait : WAITS) {
      for (int length : LENGTHS) {
        String name = wait.name + "-" + length;
        cases.add("collector/" + name, () -> collectorRunsDuring(wait.call, length, Path.of(name)));
      }
    }
    Ranks.run(args, addOutstandingOperationsTo(cases));
  }

  static Cases addOutstandingOperationsTo(Cases cases) {
    for (NamedWait wait : WAITS) {
      for (int length : LENGTHS) {
        cases.add(
            "operations/" + wait.name + "-" + length, () -> operationsEndDuring(wait.call, length));
      }
    }
    return cases;
  }

  private static void pass(Intracomm comm, Object data, int n, int sender) throws MPIException {
    if (rank() == sender) {
      comm.sSend(data, n, MPI.INT, 1 - sender, 1);
    } else {
      comm.recv(data, n, MPI.INT, sender, 1);
    }
  }

  /** Rank 1 joins the wait only when its halves of rank 0's outstanding operations are complete. */
  private static void operationsEndDuring(Wait wait, int length) throws MPIException {
    Intracomm other = MPI.COMM_WORLD.dup();
    int[] counted = IntStream.range(0, LONG_MESSAGE).toArray();
    int[] inArray = new int[LONG_MESSAGE];
    IntBuffer inBuffer = MPI.newIntBuffer(LONG_MESSAGE);
    int[] sum = new int[LONG_MESSAGE];
    Mirror sent = Mirror.of(counted);
    Mirror received = Mirror.of(inArray);
    Mirror summed = Mirror.of(sum);
    Mirror awaited = Mirror.of(new int[length]);
    int peer = 1 - rank();
    if (rank() == 1) {
      Ranks.awaitSignal(peer);
    }
    Request[] requests = {
      other.iRecv(received.buffer(), LONG_MESSAGE, MPI.INT, peer, 0),
      other.iRecv(inBuffer, LONG_MESSAGE, MPI.INT, peer, 0),
      other.isSend(sent.buffer(), LONG_MESSAGE, MPI.INT, peer, 0),
      other.isSend(MPI.newIntBuffer(LONG_MESSAGE).put(counted), LONG_MESSAGE, MPI.INT, peer, 0),
      other.iAllReduce(sent.buffer(), summed.buffer(), LONG_MESSAGE, MPI.INT, MPI.SUM)
    };
    if (rank() == 0) {
      Ranks.signal(peer);
    } else {
      Request.waitAll(requests);
    }
    wait.on(MPI.COMM_WORLD, awaited.buffer(), length);
    Request.waitAll(requests);
    for (Mirror mirror : List.of(sent, received, summed, awaited)) {
      mirror.fetch();
      mirror.close();
    }
    assertEquals(IntBuffer.wrap(inArray).mismatch(IntBuffer.wrap(counted)), -1);
    assertEquals(inBuffer.mismatch(IntBuffer.wrap(counted)), -1);
    assertTrue(IntStream.range(0, LONG_MESSAGE).allMatch(i -> sum[i] == 2 * i));
    other.free();
  }

  /** Rank 1 joins the wait only when a thread of rank 0 has allocated more than the heap holds. */
  private static void collectorRunsDuring(Wait wait, int length, Path collected) throws Exception {
    int[] data = new int[length];
    if (rank() == 1) {
      await(() -> Files.exists(collected), "the collector on rank 0");
      wait.on(MPI.COMM_WORLD, data, length);
      return;
    }
    Thread waiter = Thread.currentThread();
    FutureTask<Path> collector =
        new FutureTask<>(
            () -> {
              await(() -> isInCall(waiter), "the call to start");
              for (int i = 0; i < 2 * HEAP_MIB * 16; i++) {
                garbage = new byte[64 << 10];
              }
              assertTrue(isInCall(waiter), "the call returned without rank 1");
              return Files.createFile(collected);
            });
    new Thread(collector).start();
    wait.on(MPI.COMM_WORLD, data, length);
    collector.get();
  }

  private static boolean isInCall(Thread thread) {
    return Stream.of(thread.getStackTrace())
        .anyMatch(
            frame ->
                frame.getClassName().equals(Comm.class.getName())
                    && !frame.getMethodName().equals("getRank"));
  }
}
