package tutti.tests.transport;

import static org.testng.Assert.assertEquals;
import static tutti.tests.transport.World.NEXT;
import static tutti.tests.transport.World.PREVIOUS;
import static tutti.tests.transport.World.RANK;
import static tutti.tests.transport.World.WORLD;

import java.nio.ByteBuffer;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import tutti.tests.launch.Case;

/** A standard send up to the documented size completes before its receive is posted. */
final class EagerSends {
  private static final int ANYWHERE = 8255;
  private static final int TO_SELF_ON_UCX = 8191;
  private static final int IN_SHARED_MEMORY = 64 << 10;

  private EagerSends() {}

  @Case
  static void toTheNextRank() throws Exception {
    sendThenReceive(NEXT, PREVIOUS, ANYWHERE);
    if (Setup.ofJob() == Setup.SHARED_MEMORY) {
      sendThenReceive(NEXT, PREVIOUS, IN_SHARED_MEMORY);
    }
  }

  @Case
  static void toSelf() throws Exception {
    sendThenReceive(RANK, RANK, Setup.ofJob() == Setup.UCX ? TO_SELF_ON_UCX : IN_SHARED_MEMORY);
  }

  private static void sendThenReceive(int dest, int source, int bytes) throws MPIException {
    byte[] content = Area.content(bytes, bytes);
    byte[] spread = new byte[2 * bytes];
    for (int i = 0; i < bytes; i++) {
      spread[2 * i] = content[i];
    }
    Datatype gaps = Datatype.createVector(bytes, 1, 2, MPI.BYTE);
    gaps.commit();
    WORLD.send(content, bytes, MPI.BYTE, dest, 0);
    WORLD.send(MPI.newByteBuffer(bytes).put(content), bytes, MPI.BYTE, dest, 0);
    WORLD.send(ByteBuffer.wrap(content), bytes, MPI.BYTE, dest, 0);
    WORLD.send(spread, 1, gaps, dest, 0);
    WORLD.send(MPI.newByteBuffer(2 * bytes).put(spread), 1, gaps, dest, 0);
    gaps.free();
    WORLD.barrier();
    for (int i = 0; i < 5; i++) {
      byte[] received = new byte[bytes];
      WORLD.recv(received, bytes, MPI.BYTE, source, 0);
      assertEquals(received, content);
    }
  }
}
