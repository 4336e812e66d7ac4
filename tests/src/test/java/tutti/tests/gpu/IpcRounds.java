package tutti.tests.gpu;

import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import tutti.gpu.DeviceBuffer;

/** Makes the collective that its first argument names, with blocks of so many KiB. */
public final class IpcRounds {
  private IpcRounds() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    int bytes = Integer.parseInt(args[1]) << 10;
    int n = bytes / Float.BYTES;
    try (DeviceBuffer in = DeviceBuffer.allocate((long) bytes * world.getSize());
        DeviceBuffer out = DeviceBuffer.allocate((long) bytes * world.getSize())) {
      switch (args[0]) {
        case "allreduce" -> world.allReduce(in, out, n, MPI.FLOAT, MPI.SUM);
        case "bcast" -> world.bcast(in, n, MPI.FLOAT, 0);
        case "alltoall" -> world.allToAll(in, n, MPI.FLOAT, out, n, MPI.FLOAT);
        default -> packedPairs(bytes / 12);
      }
    }
    MPI.Finalize();
  }

  private static void packedPairs(int count) throws MPIException {
    Datatype packed = Datatype.createResized(MPI.LONG_INT, 0, 12);
    packed.commit();
    Twins.agree((s, r) -> MPI.COMM_WORLD.allReduce(s, r, count, packed, MPI.MAXLOC));
    packed.free();
  }
}
