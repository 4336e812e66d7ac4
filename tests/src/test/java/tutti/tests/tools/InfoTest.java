package tutti.tests.tools;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.testng.annotations.Test;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Project;
import tutti.tests.launch.Result;

/** {@code java -jar mpi.jar info}, and the page that is made from it. */
public class InfoTest {
  static final String MAIN = "tutti.internal.cli.Main";

  private static Launch info() {
    return Launch.of(MAIN).singleton().args("info");
  }

  @Test
  public void showsComponentsValuesAndSourcesWithoutNativeCode() {
    Result result =
        info()
            .jvmOption("-Xlog:library=info")
            .env("OMPI_MCA_coll_verbose", "10")
            .env("TUTTI_COLL_HCOLL_PRIORITY", "42")
            .parameter("coll_verbos", true)
            .run()
            .assertSuccess()
            .assertStdoutContains("coll-hcoll (priority 42)")
            .assertStdoutContains("pml-shm (priority ")
            .assertStdoutContains("pml-ucx (priority ")
            .assertStdoutContains("coll_verbose = true (--mca coll_verbose)")
            .assertStdoutContains("coll_hcoll_priority = 42 (TUTTI_COLL_HCOLL_PRIORITY)")
            .assertStdoutContains("coll_hcoll_enable = true (default)")
            .assertStdoutContains("Loaded library")
            .assertStderrContains("the nearest is -Dtutti.coll_verbose");
    assertFalse(result.stdout().contains("libtutti"), result.stdout());
  }

  @Test
  public void namesABadValue() {
    info()
        .env("TUTTI_COLL_VERBOSE", "loud")
        .run()
        .assertStatus(1)
        .assertStderrContains("TUTTI_COLL_VERBOSE: \"loud\" is not a value of coll_verbose");
  }

  /** Open MPI's mpirun takes the first argument of java that holds either word for -cp. */
  @Test
  public void noParameterLooksLikeAClassPathToMpirun() throws IOException {
    List<String> names =
        Files.readAllLines(Project.built("docs/parameters.md")).stream()
            .dropWhile(line -> !line.startsWith("| Name | Default |"))
            .skip(2)
            .map(row -> row.split("`", -1)[1])
            .toList();
    assertTrue(names.contains("progress_thread"), names.toString());
    assertEquals(
        names.stream().filter(name -> name.matches(".*(cp|classpath).*")).toList(), List.of());
  }

  @Test
  public void theDocumentedTableIsCurrent() throws IOException {
    String page = Files.readString(Project.built("docs/parameters.md"));
    assertEquals(
        page.substring(page.indexOf("| Name | Default |")),
        info().args("--markdown").run().assertSuccess().stdout(),
        "docs/parameters.md must end with the output of java -jar mpi.jar info --markdown");
  }
}
