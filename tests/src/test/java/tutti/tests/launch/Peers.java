package tutti.tests.launch;

import java.nio.file.Files;
import java.nio.file.Path;
import org.testng.SkipException;

/**
 * Finds what scripts/lib/peers.sh installs beside the system's own MPI. Each method skips the test
 * if its software is absent.
 */
public final class Peers {
  private Peers() {}

  /** Returns the prefix of Open MPI 5. */
  public static Path openMpi5() {
    return prefix("openmpi5", "bin/mpirun", "Open MPI 5");
  }

  /** Returns the prefix of MPICH. */
  public static Path mpich() {
    return prefix("mpich5", "bin/mpiexec.hydra", "MPICH");
  }

  /** Returns a folder for {@code LD_LIBRARY_PATH} that holds UCX 1.22 or later, and no PMIx. */
  public static Path newUcx() {
    return prefix("mpich5", "lib/libucp.so.0", "UCX 1.22").resolve("lib");
  }

  static Path folder() {
    String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
    String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
    return cache.isEmpty() ? Path.of(home, ".cache", "tutti") : Path.of(cache, "tutti");
  }

  private static Path prefix(String name, String file, String what) {
    Path prefix = folder().resolve(name);
    if (!Files.exists(prefix.resolve(file))) {
      throw new SkipException(
          what + " is not in " + prefix + "; scripts/test --full installs it from conda-forge");
    }
    return prefix;
  }
}
