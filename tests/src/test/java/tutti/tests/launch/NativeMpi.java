package tutti.tests.launch;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.testng.SkipException;

/** Builds and runs programs in C on the system's Open MPI. */
public final class NativeMpi {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static final Map<String, String> ENVIRONMENT =
      Map.of(
          "OMPI_ALLOW_RUN_AS_ROOT", "1",
          "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1",
          "OMPI_MCA_pml", "ob1",
          "OMPI_MCA_btl", "^tcp,uct,openib,ofi",
          "UCX_NET_DEVICES", "lo");

  private NativeMpi() {}

  /** Compiles sources named from the project's root and returns the program, or skips the test. */
  public static Path compile(String name, String... sources) {
    // A wrapper without its headers is what Debian's openmpi-bin alone installs.
    List<String> probe = List.of("sh", "-c", "mpicc -E -include mpi.h -x c /dev/null");
    if (Job.run(probe, ENVIRONMENT, TIMEOUT).status() != 0) {
      throw new SkipException(name + " needs mpicc and mpi.h, from Debian's libopenmpi-dev");
    }
    Path program = Project.built("tests/target").resolve(name);
    List<String> command = new ArrayList<>(List.of("mpicc", "-O2", "-Wall", "-Wextra", "-Werror"));
    command.addAll(List.of("-o", program.toString()));
    Stream.of(sources).forEach(source -> command.add(Project.built(source).toString()));
    Job.run(command, ENVIRONMENT, TIMEOUT).assertSuccess();
    return program;
  }

  /** Runs a job, with more options for mpirun. */
  public static Result run(int ranks, List<String> options, Path program, String... arguments) {
    List<String> command = new ArrayList<>(List.of("mpirun", "--oversubscribe", "-n", "" + ranks));
    command.addAll(options);
    command.add(program.toString());
    command.addAll(List.of(arguments));
    return Job.run(command, ENVIRONMENT, TIMEOUT);
  }
}
