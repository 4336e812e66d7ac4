package tutti.tests.window;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.nio.IntBuffer;
import java.util.Arrays;
import mpi.Comm;
import mpi.Group;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;
import org.testng.Assert.ThrowingRunnable;

/** A zeroed window of ints, of any flavour, and what the cases share. */
final class Exposed implements AutoCloseable {
  enum Flavour {
    GIVEN,
    ALLOCATED,
    DYNAMIC
  }

  final Win win;
  final Comm comm;
  final int rank;
  final int size;
  final int next;
  final int previous;
  private final int scale;

  Exposed(Flavour flavour, Comm comm, int ints) throws MPIException {
    this.comm = comm;
    rank = comm.getRank();
    size = comm.getSize();
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    scale = flavour == Flavour.DYNAMIC ? Integer.BYTES : 1;
    win =
        switch (flavour) {
          case GIVEN -> new Win(MPI.newIntBuffer(ints), ints, 1, MPI.INFO_NULL, comm);
          case ALLOCATED -> new Win(ints, 1, null, comm, MPI.newIntBuffer(0), Win.FLAVOR_PRIVATE);
          case DYNAMIC -> new Win(MPI.INFO_NULL, comm);
        };
    win.setErrhandler(MPI.ERRORS_RETURN);
    if (flavour == Flavour.DYNAMIC) {
      win.attach(MPI.newIntBuffer(ints), ints);
    }
    comm.barrier();
  }

  /** Returns the displacement of an int. */
  int at(int index) {
    return index * scale;
  }

  /** Returns a rank's first ints, once all ranks have come here. No epoch may be open. */
  int[] read(int target, int count) throws MPIException {
    comm.barrier();
    int[] values = new int[count];
    win.lock(MPI.LOCK_SHARED, target, 0);
    win.rGet(values, count, MPI.INT, target, 0, count, MPI.INT).waitFor();
    win.unlock(target);
    comm.barrier();
    return values;
  }

  Group only(int member) throws MPIException {
    return win.getGroup().incl(new int[] {member});
  }

  @Override
  public void close() throws MPIException {
    win.free();
  }

  static IntBuffer direct(int... values) {
    return MPI.newIntBuffer(values.length).put(0, values);
  }

  static int[] ramp(int count, int seed) {
    int[] values = new int[count];
    Arrays.setAll(values, i -> 1 + 7 * i + seed);
    return values;
  }

  static void refused(int errorClass, String words, ThrowingRunnable call) {
    MPIException thrown = expectThrows(MPIException.class, call);
    assertEquals(thrown.getErrorClass(), errorClass, thrown.getMessage());
    assertTrue(thrown.getMessage().contains(words), thrown.getMessage());
  }
}
