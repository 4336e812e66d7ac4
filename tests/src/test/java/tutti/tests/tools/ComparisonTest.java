package tutti.tests.tools;

import static org.testng.Assert.assertEquals;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.testng.SkipException;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Launch;
import tutti.tests.launch.OnDevice;
import tutti.tests.launch.Project;

/** What scripts/compare runs: the benchmark and its C twin. */
public class ComparisonTest {
  private static final List<String> SIZED =
      List.of(
          "bcast",
          "reduce",
          "allreduce",
          "iallreduce",
          "allgather",
          "alltoall",
          "reduce_scatter_block",
          "pingpong");

  private Path folder;

  @BeforeClass
  void makeFolder() throws IOException {
    folder = Files.createDirectories(Project.built("tests/target").resolve("comparison"));
  }

  private static void assertAllCells(String csv, int small, boolean memory) {
    List<String> expected = new ArrayList<>(List.of("operation,bytes,calls,microseconds"));
    expected.add("barrier,0");
    SIZED.forEach(name -> expected.addAll(List.of(name + "," + small, name + ",65536")));
    if (memory) {
      expected.add("memory");
    }
    String figures = "(?m),[1-9]\\d*,\\d+\\.\\d{4}$|(?<=^memory),\\d+,0,0$";
    assertEquals(csv.replaceAll(figures, "").lines().toList(), expected);
  }

  @DataProvider
  Object[][] kinds() {
    return new Object[][] {{"array", false}, {"direct", true}};
  }

  @Test(dataProvider = "kinds")
  public void theBenchmarkRunsEveryCell(String kind, boolean options) {
    Launch job = Launch.of(InfoTest.MAIN).ranks(3);
    job.args("bench", "--csv", "--sizes=24,64k", "--time=1", "--buffer", kind);
    if (options) {
      job.args("--rewrite", "--memory");
    }
    assertAllCells(job.run().assertSuccess().stdout(), 24, options);
  }

  @Test
  public void theBenchmarkRunsOnADevice() {
    OnDevice row = OnDevice.of("opencl", "plan");
    Launch job = row.configure(Launch.of(InfoTest.MAIN));
    job.args("bench", "--csv", "--sizes=2k,64k", "--time=1", "--buffer=device", "--rewrite");
    assertAllCells(row.assertPathRan(job.run().assertSuccess()).stdout(), 2048, false);
  }

  @Test
  public void theTwinRunsTheSameCells() throws IOException, InterruptedException {
    String[] path = System.getenv("PATH").split(File.pathSeparator, -1);
    if (Stream.of(path).noneMatch(bin -> Files.isExecutable(Path.of(bin, "mpicc")))) {
      throw new SkipException("the C twin needs mpicc");
    }
    String source = Project.built("bench/bench.c").toString();
    // A wrapper without its headers is what Debian's openmpi-bin alone installs.
    if (run("mpicc", "-E", source) != 0) {
      throw new SkipException("the C twin needs mpi.h, from Debian's libopenmpi-dev");
    }
    assertEquals(run("mpicc", "-O2", "-Wall", "-Wextra", "-Werror", "-o", "twin", source), 0);
    String job = "mpirun --oversubscribe -n 3 ./twin --sizes=24,64k --time=1";
    for (boolean options : new boolean[] {false, true}) {
      assertEquals(run((options ? job + " --rewrite --memory" : job).split(" ", -1)), 0);
      assertAllCells(Files.readString(folder.resolve("stdout")), 24, options);
    }
  }

  private int run(String... command) throws IOException, InterruptedException {
    ProcessBuilder builder = new ProcessBuilder("timeout", "--kill-after=10", "120");
    builder.command().addAll(List.of(command));
    builder.environment().put("OMPI_ALLOW_RUN_AS_ROOT", "1");
    builder.environment().put("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
    builder.environment().put("OMPI_MCA_btl", "^tcp,uct,openib,ofi");
    return builder
        .directory(folder.toFile())
        .redirectOutput(folder.resolve("stdout").toFile())
        .redirectError(folder.resolve("stderr").toFile())
        .start()
        .waitFor();
  }
}
