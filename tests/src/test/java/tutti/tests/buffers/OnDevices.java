package tutti.tests.buffers;

import static tutti.tests.buffers.Scene.LARGE;
import static tutti.tests.buffers.Scene.SELF;
import static tutti.tests.buffers.Scene.refused;

import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import tutti.gpu.DeviceBuffer;
import tutti.tests.launch.Case;

/** The same checks on device memory. */
final class OnDevices {
  private OnDevices() {}

  @Case
  static void aChangeIsSeenAndClosingIsAllowed() throws MPIException {
    DeviceBuffer data = DeviceBuffer.allocate(4L * LARGE);
    data.copyFrom(new int[LARGE]);
    Request changed = SELF.iSend(data, LARGE, MPI.INT, 0, 0);
    SELF.recv(new int[LARGE], LARGE, MPI.INT, 0, 0);
    data.slice(4L * LARGE - 4, 4).copyFrom(new int[] {1});
    refused(changed::waitFor, "the send buffer changed");
    Request closed = SELF.iSend(data, LARGE, MPI.INT, 0, 0);
    data.close();
    SELF.recv(new int[LARGE], LARGE, MPI.INT, 0, 0);
    closed.waitFor();
  }

  @Case
  static void slicesOverlapByBytes() throws MPIException {
    try (DeviceBuffer room = DeviceBuffer.allocate(8)) {
      Request low = SELF.iRecv(room, 1, MPI.INT, 0, 0);
      Request high = SELF.iRecv(room.slice(4, 4), 1, MPI.INT, 0, 0);
      refused(() -> SELF.iRecv(room.slice(2, 4), 1, MPI.INT, 0, 0), "overlaps");
      low.cancel();
      high.cancel();
      Request.waitAll(new Request[] {low, high});
    }
  }
}
