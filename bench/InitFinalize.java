import mpi.MPI;
import mpi.MPIException;

/** The shortest MPI job, whose time is all start-up and shut-down. */
public final class InitFinalize {
  private InitFinalize() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    MPI.Finalize();
  }
}
