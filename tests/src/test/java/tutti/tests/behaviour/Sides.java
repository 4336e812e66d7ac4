package tutti.tests.behaviour;

import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.WORLD;

import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/** The world cut in two and joined again. The low group's size is a system property. */
record Sides(Intercomm comm, boolean low, int rank, int size, int remoteSize) {
  static final String LOW = "sides.low";

  /** Each group is led by its last rank. */
  static Sides join() throws MPIException {
    int cut = Integer.getInteger(LOW);
    int all = WORLD.getSize();
    boolean low = RANK < cut;
    int size = low ? cut : all - cut;
    Intracomm group = WORLD.split(low ? 0 : 1, 0);
    Intercomm comm = WORLD.createIntercomm(group, size - 1, low ? all - 1 : cut - 1, 7);
    group.free();
    return new Sides(comm, low, low ? RANK : RANK - cut, size, all - size);
  }

  /** Returns a remote rank's rank in the world. */
  int world(int remote) {
    return low ? size + remote : remote;
  }

  /** Returns what to pass as the root, if that is this rank of the world. */
  int root(int world) {
    int remote = world - world(0);
    return remote >= 0 && remote < remoteSize ? remote : world == RANK ? MPI.ROOT : MPI.PROC_NULL;
  }
}
