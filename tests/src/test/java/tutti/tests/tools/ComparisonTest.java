package tutti.tests.tools;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.testng.SkipException;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Project;

/** The parts of scripts/compare: the benchmark, its C twin and the report. */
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

  private static void assertAllCells(String csv) {
    List<String> expected = new ArrayList<>(List.of("operation,bytes,calls,microseconds"));
    expected.add("barrier,0");
    SIZED.forEach(name -> expected.addAll(List.of(name + ",24", name + ",65536")));
    assertEquals(csv.replaceAll("(?m),[1-9]\\d*,\\d+\\.\\d{4}$", "").lines().toList(), expected);
  }

  @DataProvider
  Object[] kinds() {
    return new Object[] {"array", "direct"};
  }

  @Test(dataProvider = "kinds")
  public void theBenchmarkRunsEveryCell(String kind) {
    Launch job = Launch.of(InfoTest.MAIN).ranks(3);
    job.args("bench", "--csv", "--sizes=24,64k", "--time=1", "--buffer", kind);
    assertAllCells(job.run().assertSuccess().stdout());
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
    assertEquals(
        run("mpirun", "--oversubscribe", "-n", "3", "./twin", "--sizes=24,64k", "--time=1"), 0);
    assertAllCells(Files.readString(folder.resolve("stdout")));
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

  @Test
  public void theReportSetsEachBestRoundAgainstTheFastestPeer() throws Exception {
    String samples =
        """
        setting,contender,role,round,operation,bytes,calls,microseconds
        s,java,tutti,1,bcast,1024,1,1
        s,java,tutti,2,bcast,1024,1,5
        s,one,peer,1,bcast,1024,1,9
        s,two,peer,1,bcast,1024,1,8
        s,java,tutti,1,alltoall,8,1,4
        s,one,peer,1,alltoall,8,1,2
        s,two,peer,1,alltoall,8,1,3
        start-up,InitFinalize,tutti,1,launch,0,1,150000
        start-up,Empty,peer,1,launch,0,1,100000
        """;
    String table =
        Launch.of(Project.built("bench/Report.java").toString())
            .singleton()
            .args(Files.writeString(folder.resolve("samples.csv"), samples), "a \"b\" & <c>")
            .run()
            .assertSuccess()
            .stdout()
            .replaceAll(" +", " ");
    for (String row :
        List.of(
            "| bcast | 1 KiB | 1.00 | 9.00 | 8.00 | 8.00x |",
            "| alltoall | 8 B | 4.00 | 2.00 | 3.00 | 0.50x |",
            "| barrier, bcast, reduce, allreduce | java | 8.00x | 1 of 1 (100%) |",
            "| all collectives | java | 2.00x | 1 of 2 (50%) |",
            "1.50x as long")) {
      assertTrue(table.contains(row), row + " is not in\n" + table);
    }
    String json = Files.readString(folder.resolve("results.json"));
    assertTrue(json.contains("\"a \\\"b\\\" & <c>\"") && json.contains("{\"java\": 0.5000}"), json);
    var parser = DocumentBuilderFactory.newInstance().newDocumentBuilder();
    String labels =
        parser.parse(folder.resolve("plot.svg").toFile()).getDocumentElement().getTextContent();
    assertTrue(labels.contains("8x") && labels.contains("alltoall"), labels);
  }
}
