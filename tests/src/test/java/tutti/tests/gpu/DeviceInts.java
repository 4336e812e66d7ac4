package tutti.tests.gpu;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.util.Arrays;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.testng.Assert.ThrowingRunnable;
import tutti.gpu.DeviceBuffer;

/** What the cases of {@link DeviceBufferTest}, on two ranks, have in common. */
final class DeviceInts {
  static final Intracomm WORLD = MPI.COMM_WORLD;

  /** A count of ints that takes several pinned chunks, and ends inside one. */
  static final int LARGE = 700_001;

  private DeviceInts() {}

  static int rank() throws MPIException {
    return WORLD.getRank();
  }

  static int peer() throws MPIException {
    return 1 - rank();
  }

  /** Returns ints that differ from each other and from another rank's. */
  static int[] valuesOf(int rank, int count) {
    return IntStream.range(0, count).map(i -> 2 * i + rank + 1).toArray();
  }

  static DeviceBuffer holding(int... values) throws MPIException {
    DeviceBuffer buffer = DeviceBuffer.allocate((long) values.length * Integer.BYTES);
    buffer.copyFrom(values);
    return buffer;
  }

  static void assertHolds(DeviceBuffer buffer, int... expected) throws MPIException {
    int[] held = new int[(int) buffer.bytes() / Integer.BYTES];
    buffer.copyTo(held);
    assertEquals(Arrays.mismatch(held, expected), -1, "the first wrong index");
  }

  static Datatype everyOther(int count) throws MPIException {
    Datatype type = Datatype.createVector(count, 1, 2, MPI.INT);
    type.commit();
    return type;
  }

  static void assertRefused(int errorClass, String call, String why, ThrowingRunnable body)
      throws MPIException {
    MPIException e = expectThrows(MPIException.class, body);
    assertEquals(e.getErrorClass(), errorClass, e.getMessage());
    assertTrue(e.getMessage().contains(call + " on rank " + rank() + ": "), e.getMessage());
    assertTrue(e.getMessage().contains(why), e.getMessage());
  }
}
