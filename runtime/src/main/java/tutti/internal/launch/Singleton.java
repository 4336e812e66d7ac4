package tutti.internal.launch;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;

/** The job of a program started by plain {@code java}: one process, and nobody to talk to. */
final class Singleton implements Launcher {
  /** Where launchers without PMIx give the number of processes that they started. */
  private static final String[] SIZE_VARIABLES = {"PMI_SIZE", "SLURM_STEP_NUM_TASKS"};

  private final Map<String, byte[]> published = new HashMap<>();

  private Singleton() {}

  static Launcher create() {
    for (String variable : SIZE_VARIABLES) {
      String size = System.getenv(variable);
      if (size != null && !size.equals("1")) {
        throw new Failure(
            ErrorClass.OTHER,
            variable
                + "="
                + size
                + " shows a launcher that offers no PMIx, so each process would"
                + " run as a job of its own; use Open MPI's mpirun, or srun --mpi=pmix");
      }
    }
    return new Singleton();
  }

  /** Reads the name from the kernel, since Java's own way may wait for DNS. */
  static String localHostName() {
    try (InputStream in = new FileInputStream("/proc/sys/kernel/hostname")) {
      String name = new String(in.readAllBytes(), StandardCharsets.UTF_8).strip();
      return name.isEmpty() ? "localhost" : name;
    } catch (IOException e) {
      return "localhost";
    }
  }

  @Override
  public int rank() {
    return 0;
  }

  @Override
  public int size() {
    return 1;
  }

  @Override
  public int[] localProcesses() {
    return new int[] {0};
  }

  @Override
  public String hostName() {
    return localHostName();
  }

  @Override
  public int applicationNumber() {
    return 0;
  }

  @Override
  public int universeSize() {
    return 1;
  }

  @Override
  public void publish(String key, byte[] value) {
    published.put(key, value);
  }

  @Override
  public byte[] lookup(int process, String key) {
    return Objects.requireNonNull(published.get(key), key);
  }

  @Override
  public void exchange() {}

  @Override
  public void startFence() {}

  @Override
  public boolean isFenceComplete() {
    return true;
  }

  @Override
  public void abort(int status) {}

  @Override
  public void disconnect() {}
}
