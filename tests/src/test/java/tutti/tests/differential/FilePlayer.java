package tutti.tests.differential;

import java.nio.file.Path;
import java.util.List;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;
import mpi.Status;

/** The verbs for files. One file is open at a time. */
final class FilePlayer {
  private final Path folder;
  private final List<Datatype> types;
  private File file;

  FilePlayer(Path folder, List<Datatype> types) {
    this.folder = folder;
    this.types = types;
  }

  void play(Line l) throws MPIException {
    switch (l.verb) {
      case "open" -> {
        String name = folder.resolve("file." + l.next()).toString();
        file = new File(MPI.COMM_WORLD, name, MPI.MODE_RDWR);
        l.say(file.getSize());
        MPI.COMM_WORLD.barrier();
      }
      case "close" -> {
        file.close();
        MPI.COMM_WORLD.barrier();
      }
      case "view" -> file.setView(l.next(), types.get(l.next()), types.get(l.next()), "native");
      case "seek" -> {
        file.seek(l.next(), l.next() != 0 ? MPI.SEEK_CUR : MPI.SEEK_SET);
        sayPosition(l);
      }
      default -> transfer(l, l.next(), l.next(), l.next(), types.get(l.next()));
    }
  }

  /** The form's bits: 1 for collective, 2 for an explicit offset. */
  private void transfer(Line l, int form, int at, int count, Datatype type) throws MPIException {
    byte[] b = Line.noise(l.next(), l.next());
    boolean writes = l.verb.equals("write");
    Status status =
        switch (form) {
          case 0 -> writes ? file.write(b, count, type) : file.read(b, count, type);
          case 1 -> writes ? file.writeAll(b, count, type) : file.readAll(b, count, type);
          case 2 -> writes ? file.writeAt(at, b, count, type) : file.readAt(at, b, count, type);
          default ->
              writes ? file.writeAtAll(at, b, count, type) : file.readAtAll(at, b, count, type);
        };
    l.say(status.getCount(type));
    l.sayDigest(b, b.length);
    sayPosition(l);
  }

  private void sayPosition(Line l) throws MPIException {
    l.say(file.getPosition(), file.getByteOffset(file.getPosition()));
  }
}
