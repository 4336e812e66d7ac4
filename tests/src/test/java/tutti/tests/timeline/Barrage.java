package tutti.tests.timeline;

import static mpi.MPI.BYTE;
import static mpi.MPI.COMM_WORLD;

import java.nio.file.Files;
import java.nio.file.Path;
import mpi.MPI;
import mpi.Request;

/**
 * Sends as many messages as its first argument says, each with its own tag, while one receive stays
 * posted. A second argument is a folder that rank 1 renames first.
 */
public final class Barrage {
  private Barrage() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    int messages = Integer.parseInt(args[0]);
    byte[] data = new byte[16];
    if (COMM_WORLD.getRank() == 0) {
      for (int tag = 1; tag <= messages; tag++) {
        COMM_WORLD.send(data, 1 + tag % 8, BYTE, 1, tag);
        if (tag % 1000 == 0) {
          COMM_WORLD.barrier();
        }
      }
      COMM_WORLD.send(data, 16, BYTE, 1, 0);
    } else {
      if (args.length > 1) {
        Files.move(Path.of(args[1]), Path.of(args[1] + "-gone"));
      }
      Request last = COMM_WORLD.iRecv(MPI.newByteBuffer(16), 16, BYTE, 0, 0);
      for (int tag = 1; tag <= messages; tag++) {
        COMM_WORLD.recv(data, 16, BYTE, 0, tag);
        if (tag % 1000 == 0) {
          COMM_WORLD.barrier();
        }
      }
      last.waitFor();
    }
    MPI.Finalize();
  }
}
