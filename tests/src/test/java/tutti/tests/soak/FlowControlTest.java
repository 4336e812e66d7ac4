package tutti.tests.soak;

import static mpi.MPI.COMM_WORLD;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.RandomAccessFile;
import java.nio.IntBuffer;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.testng.annotations.Test;
import tutti.tests.launch.Case;
import tutti.tests.launch.Cases;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Result;

/** What UCX's flow control sends as a marker, or holds back, arrives as any other message does. */
public class FlowControlTest {
  private static int rank;

  @Test
  public void onOneHost() {
    check(Launch.of(FlowControlTest.class).parameter("pml", "ucx"));
  }

  @Test(groups = "full")
  public void acrossHosts() {
    check(Launch.of(FlowControlTest.class).hosts(List.of(1, 2)));
  }

  @Test(groups = "full")
  public void onANewUcx() {
    check(Launch.of(FlowControlTest.class).parameter("pml", "ucx").newUcx());
    check(Launch.of(FlowControlTest.class).hosts(List.of(1, 2)).newUcx());
  }

  private static void check(Launch launch) {
    Result result = launch.runCases();
    assertFalse((result.stdout() + result.stderr()).contains("UCX "), result.toString());
  }

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    rank = COMM_WORLD.getRank();
    new Cases().addAll(FlowControlTest.class).run();
    // Markers that no receive will match do not trouble Finalize.
    int unreceived = Boolean.getBoolean(Launch.CHECKED) ? 0 : 3000;
    for (int i = 0; i < unreceived; i++) {
      COMM_WORLD.send(new int[1], i % 2, MPI.INT, 1 - rank, 0);
    }
    MPI.Finalize();
  }

  @Case
  static void heldSendsKeepTheirOrderAndTheLastCanBeReceivedFirst() throws MPIException {
    int[] counts = {1, 300, 2000, 2000, 2000};
    Request[] sends = new Request[5000];
    for (int i = 0; i < sends.length; i++) {
      int count = i % 500 == 499 ? 100_000 : counts[i % counts.length];
      IntBuffer message = MPI.newIntBuffer(count).put(count - 1, i);
      sends[i] = COMM_WORLD.iSend(message, count, MPI.INT, 1 - rank, 0);
    }
    COMM_WORLD.sendRecvReplace(new int[1], 1, MPI.INT, 1 - rank, 1, 1 - rank, 1);
    int[] got = new int[100_000];
    for (int i = 0; i < sends.length; i++) {
      int count = COMM_WORLD.recv(got, got.length, MPI.INT, 1 - rank, 0).getCount(MPI.INT);
      assertEquals(got[count - 1], i);
    }
    Request.waitAll(sends);
  }

  /** After each send, rank 0 waits outside MPI until a file says that the message has come. */
  @Case
  static void aMarkerHasLeftWhenItsSendReturns() throws Exception {
    try (RandomAccessFile received = new RandomAccessFile("received", "rw")) {
      int sent = 0;
      for (int bytes : new int[] {0, 8000, 60_000, 120_000}) {
        for (int i = 0; i < (bytes == 0 ? 600 : 80); i++) {
          Object message = i < 40 ? new byte[bytes] : MPI.newByteBuffer(bytes);
          sent++;
          if (rank == 1) {
            COMM_WORLD.recv(message, bytes, MPI.BYTE, 0, 0);
            received.setLength(sent);
          } else {
            COMM_WORLD.send(message, bytes, MPI.BYTE, 1, 0);
            for (long start = System.nanoTime();
                received.length() < sent;
                LockSupport.parkNanos(10_000)) {
              assertTrue(System.nanoTime() - start < 30e9, "message " + sent + " has not come");
            }
          }
        }
      }
    }
  }

  @Case
  static void aMarkerIsACopyWithOrWithoutGaps() throws MPIException {
    int count = 1 << 15;
    Datatype evens = Datatype.createVector(count, 1, 2, MPI.INT);
    evens.commit();
    int[] message = new int[2 * count];
    for (int i = 0; i < 200; i++) {
      boolean gaps = i % 3 == 0;
      if (rank == 0) {
        message[gaps ? 2 * count - 2 : count - 1] = i;
        COMM_WORLD.send(message, gaps ? 1 : count, gaps ? evens : MPI.INT, 1, 0);
      } else {
        COMM_WORLD.recv(message, count, MPI.INT, 0, 0);
        assertEquals(message[count - 1], i);
      }
    }
    evens.free();
  }
}
