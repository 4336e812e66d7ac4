package tutti.tests.launch;

import java.util.List;

/** The programs that can start a job. */
public enum Launcher {
  /** The {@code mpirun} on PATH, which is Open MPI 4.1 on Debian 12. */
  MPIRUN,
  OPEN_MPI_5,
  /** MPICH's {@code mpiexec}, which speaks PMI-1. */
  HYDRA;

  /**
   * Returns the command up to {@code -n}, or skips the test if the launcher is absent. A job may
   * have more ranks than cores, and they get no time to linger once it has failed.
   */
  public List<String> command() {
    return switch (this) {
      case MPIRUN ->
          List.of("mpirun", "--oversubscribe", "--mca", "odls_base_sigkill_timeout", "0");
      case OPEN_MPI_5 -> List.of(Peers.openMpi5() + "/bin/mpirun", "--oversubscribe");
      case HYDRA -> List.of(Peers.mpich() + "/bin/mpiexec.hydra", "-localhost", "127.0.0.1");
    };
  }
}
