package tutti.tests.tools;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;
import javax.xml.parsers.DocumentBuilderFactory;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Project;

/** The report of scripts/compare, on samples whose figures are easy to work out. */
public class ReportTest {
  private static final String SAMPLES =
      """
      setting,contender,role,round,operation,bytes,calls,microseconds
      programs,java,tutti,1,solver_whole,16,2,4
      programs,java,tutti,1,solver_warm,16,1,1
      programs,java,tutti,2,solver_whole,16,2,2
      programs,java,tutti,2,solver_warm,16,1,3
      programs,openmpi-4,peer,1,solver_whole,16,2,4
      programs,openmpi-4,peer,1,solver_warm,16,1,5
      programs,other,peer,1,solver_whole,16,2,6
      programs,other,peer,1,solver_warm,16,1,4.5
      programs,java,tutti,1,small_halos_whole,2048,2,16
      programs,java,tutti,1,small_halos_warm,2048,1,4
      programs,openmpi-4,peer,1,small_halos_whole,2048,2,2
      programs,openmpi-4,peer,1,small_halos_warm,2048,1,2
      programs,other,peer,1,small_halos_whole,2048,2,3
      programs,other,peer,1,small_halos_warm,2048,1,3
      pingpong,java,tutti,1,pingpong,8,1,1
      pingpong,java,tutti,1,pingpong,4096,1,5
      pingpong,openmpi-4,peer,1,pingpong,8,1,2.4
      pingpong,openmpi-4,peer,1,pingpong,4096,1,4
      pingpong,other,peer,1,pingpong,8,1,3
      pingpong,other,peer,1,pingpong,4096,1,3
      2-ranks,java,tutti,1,bcast,1024,1,1
      2-ranks,java,tutti,2,bcast,1024,1,5
      2-ranks,openmpi-4,peer,1,bcast,1024,1,9
      2-ranks,other,peer,1,bcast,1024,1,8
      2-ranks,java,tutti,1,alltoall,8,1,4
      2-ranks,openmpi-4,peer,1,alltoall,8,1,2
      2-ranks,other,peer,1,alltoall,8,1,3
      2-ranks,limits,limit,1,line,64,1,0.1
      2-ranks,limits,limit,1,copy,8,1,0.05
      2-ranks,limits,limit,1,copy,1024,1,0.4
      4-ranks,java,tutti,1,bcast,8,1,4,0.2,0.2
      4-ranks,java,tutti,2,bcast,8,1,3,0.2,0.04
      4-ranks,other,peer,1,bcast,8,1,6,0.21,0.2
      4-ranks,other,peer,2,bcast,8,1,2,0.04,0.05
      4-ranks,java,tutti,1,reduce,8,1,1,0.2,0.2
      4-ranks,java,tutti,2,reduce,8,1,2,0.05,0.05
      4-ranks,other,peer,1,reduce,8,1,5,0.04,0.04
      4-ranks,other,peer,2,reduce,8,1,7,0.2,0.2
      4-ranks,java,tutti,1,allreduce,8,1,8,0.2,0.2
      4-ranks,other,peer,1,allreduce,8,1,4,0.04,0.04
      large,java,tutti,1,allreduce,134217728,1,100
      large,java,tutti,1,allreduce,1073741824,1,880
      large,java,tutti,1,memory,1048576,0,0
      large,java,tutti,2,memory,73400320,0,0
      sweep,java,tutti,1,bcast,1024,1,1
      sweep,java,tutti,1,bcast,2048,1,2
      sweep,java,tutti,1,bcast,2056,1,1.6
      sweep,java,tutti,1,reduce,8,1,10
      sweep,java,tutti,1,reduce,16,1,60
      rewrite,java,tutti,1,bcast,1024,1,10
      rewrite,other,peer,1,bcast,1024,1,8
      patterns,java,tutti,1,put,8,1,1
      patterns,java,tutti,1,put,1024,1,4
      patterns,java,tutti,1,halo,8,1,2
      patterns,openmpi-4,peer,1,put,8,1,1
      patterns,openmpi-4,peer,1,put,1024,1,1
      patterns,openmpi-4,peer,1,halo,8,1,1.8
      typed,java,tutti,1,scalar,8,1,1.21
      typed,java,tutti,1,scalar_mpi,8,1,1
      typed,java,tutti,1,memory,16,0,0
      typed,java,tutti,1,bcast,1024,1,1.28
      typed,java,tutti,1,bcast_mpi,1024,1,2
      typed,java,tutti,1,record,0,1,0.5
      typed,java,tutti,1,record_serialised,0,1,2
      typed,java,tutti,1,record_mpi4py,0,1,1
      typed,java,tutti,1,map,0,4,2
      typed,java,tutti,1,map_remote,0,1,8
      dialects,java,tutti,1,halo,8,1,2
      dialects,java,tutti,1,halo_mpi,8,1,2
      dialects,java,tutti,1,halo_express,8,1,4
      dialects,java,tutti,1,bcast,8,1,1.21
      dialects,java,tutti,1,bcast_mpi,8,1,1
      dialects,java,tutti,1,bcast_express,8,1,9.68
      dialects,java,tutti,1,object_rows,8,1,1
      dialects,java,tutti,1,object_rows_express,8,1,2.5
      start-up,InitFinalize,tutti,1,launch,0,1,150000
      start-up,Empty,peer,1,launch,0,1,100000
      """;

  private Path folder;
  private String table;

  @BeforeClass
  void report() throws IOException {
    folder = Files.createDirectories(Project.built("tests/target").resolve("report"));
    List<String> options = new ArrayList<>(List.of("-Xlint:all", "-Werror", "-proc:none"));
    options.addAll(List.of("-encoding", "UTF-8", "-cp", "" + folder, "-d", "" + folder));
    try (var sources = Files.list(Project.built("bench/report"))) {
      sources.map(Path::toString).forEach(options::add);
    }
    var compiler = ToolProvider.getSystemJavaCompiler();
    assertEquals(compiler.run(null, null, null, options.toArray(String[]::new)), 0);
    table =
        Launch.of("report.Report")
            .classPath(folder)
            .singleton()
            .args(Files.writeString(folder.resolve("samples.csv"), SAMPLES), "a \"b\" & <c>")
            .run()
            .assertSuccess()
            .stdout()
            .replaceAll(" +", " ");
  }

  @DataProvider
  Object[] rows() {
    return new Object[] {
      "| solver | 16 B | 1.00 | 4.50 | other | 4.50x | 2.00 | 4.00 | openmpi-4 | 2.00x |",
      "| solver | 4.50x | solver 16 B: 4.50x | 2.00x | solver 16 B: 2.00x |",
      "| all programs | 1.50x | small_halos 2 KiB: 0.50x | 0.50x | small_halos 2 KiB: 0.13x |",
      "| Whole programs, warm: geometric mean | java | 1.50x | at least 1.40x | yes |",
      "warm: the worst, small_halos 2 KiB | java | 0.50x | at least 1.00x | NO |",
      "whole run: geometric mean | java | 0.50x | at least 1.00x | NO |",
      "| java | 1.20x | 1 of 2 (50%) | pingpong 4 KiB: 0.60x |",
      "| Ping-pong: geometric mean | java | 1.20x | at least 1.10x | yes |",
      "| Ping-pong: the worst, 4 KiB | java | 0.60x | at least 0.70x | NO |",
      "| bcast | 1 KiB | 1.00 | 9.00 | 8.00 | 8.00x | 0.50 | 2.0x |",
      "| alltoall | 8 B | 4.00 | 2.00 | 3.00 | 0.50x | 0.20 | 20.0x |",
      "Of 3 cells, 1 compare far launches, and 1 any.",
      "| bcast | 8 B | 4.00 | 6.00 | 1.50x |",
      "| reduce | 8 B | 2.00 | 5.00 | 2.50x |",
      "| allreduce | 8 B | 8.00 | 4.00 | 0.50x |",
      "| 2 ranks: geometric mean | java | 2.00x | at least 1.30x | yes |",
      "| 2 ranks: cells at 0.9x or better | java | 50% | at least 90% | NO |",
      "alone: barrier, bcast, reduce, allreduce | java | 9.00x | at least 1.00x | yes |",
      "extra memory a rank | java | 70 MiB | at most 64 MiB | NO |",
      "time a byte over that at 128 MiB | java | 1.10x | at most 1.20x | yes |",
      "| bcast 2 KiB to 2 KiB + 8 | java | 2.00 | 1.60 | 1.25x |",
      "| Worst cliff: reduce 8 B to 16 B | java | 3.00x | at most 1.50x | NO |",
      "rewriting causes: bcast 1 KiB | java | 1.25x |",
      "alone: put | java | 0.50x | at least 0.80x | NO |",
      "alone: halo | java | 0.90x | at least 0.80x | yes |",
      "package mpi's: the worst, scalar 8 B | java | 121% | at most 103% | NO |",
      "scalar allreduces | java | 16 B | at most 0 B | NO |",
      "over serialisation | java | 4.00x | at least 5.00x | NO |",
      "over mpi4py | java | 2.00x | at least 1.00x | yes |",
      "| map: empty tasks | java | 500000/s | at least 300000/s | yes |",
      "the 25% of them that rank 1 ran | java | 125000/s | at least 300000/s | NO |",
      "mpi.jar's: blocking calls | java | 121% | at most 105% | NO |",
      "mpi.jar's: Isend and Irecv | java | 100% | at most 105% | yes |",
      "MPJ Express: arrays | java | 4.00x | at least 3.00x | yes |",
      "MPJ Express: objects | java | 2.50x | at least 3.00x | NO |",
      "| InitFinalize | 1.50x | at most 1.80x | yes |",
    };
  }

  @Test(dataProvider = "rows")
  public void theTableHolds(String row) {
    assertTrue(table.contains(row), row + " is not in\n" + table);
  }

  @Test
  public void theJsonQuotesItsTextAndGivesRatios() throws IOException {
    String json = Files.readString(folder.resolve("results.json"));
    assertTrue(json.contains("\"a \\\"b\\\" & <c>\"") && json.contains("{\"java\": 0.5000}"), json);
  }

  @Test
  public void thePlotIsWellFormedAndItsScaleFits() throws Exception {
    var parser = DocumentBuilderFactory.newInstance().newDocumentBuilder();
    String labels =
        parser.parse(folder.resolve("plot.svg").toFile()).getDocumentElement().getTextContent();
    assertTrue(labels.contains("8×") && labels.contains("alltoall"), labels);
    assertTrue(labels.matches("(?s).*Whole programs.*whole run.*Ping-pong.*Collectives.*"), labels);
  }
}
