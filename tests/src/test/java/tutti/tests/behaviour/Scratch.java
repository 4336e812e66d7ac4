package tutti.tests.behaviour;

import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.SIZE;
import static tutti.tests.behaviour.World.WORLD;
import static tutti.tests.behaviour.World.committed;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.Datatype;
import mpi.File;
import mpi.Info;
import mpi.MPI;
import mpi.MPIException;

/** The one file that a case works on, and a look at it that does not go through MPI. */
final class Scratch {
  /** The system property that holds a folder which all ranks see. */
  static final String FOLDER = "files.folder";

  static final Path PATH = Path.of(System.getProperty(FOLDER, ""), "data");
  static final String NAME = PATH.toString();

  private Scratch() {}

  /** Opens a new file that holds some ints, to be deleted as it is closed. */
  static File holding(int[] ints, String... hints) throws Exception {
    create(ints);
    return open(MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE, hints);
  }

  static void create(int... ints) throws Exception {
    if (RANK == 0) {
      ByteBuffer bytes = ByteBuffer.allocate(4 * ints.length).order(ByteOrder.nativeOrder());
      bytes.asIntBuffer().put(ints);
      Files.write(PATH, bytes.array());
    }
    WORLD.barrier();
  }

  /** Opens the file, with hints given as keys and values in turn. */
  static File open(int mode, String... hints) throws MPIException {
    Info info = new Info();
    for (int i = 0; i < hints.length; i += 2) {
      info.set(hints[i], hints[i + 1]);
    }
    return new File(WORLD, NAME, mode, info);
  }

  /** Returns the file's ints, as they are once all ranks have synced. */
  static int[] contents(File file) throws IOException, MPIException {
    file.sync();
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(PATH)).order(ByteOrder.nativeOrder());
    int[] ints = new int[bytes.capacity() / 4];
    bytes.asIntBuffer().get(ints);
    WORLD.barrier();
    return ints;
  }

  /** Deals stripes of ints to the ranks in turn. */
  static void stripe(File file, int ints) throws MPIException {
    Datatype stripe = Datatype.createContiguous(ints, MPI.INT);
    Datatype tile = committed(Datatype.createResized(stripe, 0, 4 * ints * SIZE));
    file.setView(4L * ints * RANK, MPI.INT, tile, "native");
  }

  /** Returns this rank's first ints, under {@link #stripe}, of a file that counts up from 0. */
  static int[] striped(int ints, int count) {
    int[] values = new int[count];
    for (int i = 0; i < count; i++) {
      values[i] = (i / ints * SIZE + RANK) * ints + i % ints;
    }
    return values;
  }
}
