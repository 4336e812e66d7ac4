package tutti.tests.dialect;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.testng.Assert;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Job;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Project;
import tutti.tests.launch.Result;

/** What programs for MPJ Express rely on, and where mpj.jar gives MPI's result instead. */
public class HabitsTest {
  private Path classes;

  @BeforeClass(alwaysRun = true)
  void compile() throws IOException {
    classes =
        Library.TUTTI.compile(
            "habits", Project.originOf(Job.class), Project.originOf(Assert.class));
  }

  private Launch launch(String program) {
    return Launch.of(program).onMpjJar().classPath(classes);
  }

  private Launch cases() {
    return launch("World")
        .ranks(3)
        .property("jdk.serialFilter", "!ObjectHabits$Banned;maxarray=5000000")
        .args("Habits", "ObjectHabits", "Differences");
  }

  @Test
  public void onOneHost() {
    assertEquals(cases().args("Allocation").runCases().stderr(), "");
  }

  @Test
  public void withNoFalseAlarm() {
    assertEquals(cases().parameter("diag_check", true).runCases().stderr(), "");
  }

  @Test(groups = "full")
  public void onTwoHosts() {
    cases().hosts(List.of(1, 2, 1)).runCases();
  }

  @Test(groups = "full")
  public void onJdk25() throws IOException {
    cases().runCasesOnJdk25();
  }

  @DataProvider
  Object[] endings() {
    return new Object[] {"finalized", "unfinalized"};
  }

  @Test(dataProvider = "endings")
  public void sendsFinishAsTheirRankEnds(String ending) {
    Result result = launch("Jobs").args(ending).run().assertSuccess();
    assertEquals(result.stdout(), "30000\n500000\n");
    assertEquals(result.stderr(), "");
  }

  @Test
  public void ranksAndSizesOutlastFinalize() {
    assertEquals(launch("Jobs").args("afterwards").run().assertSuccess().stdout(), "2 1 false\n");
  }

  @Test
  public void ranksThatTakeTurnsPrintInOrder() {
    assertEquals(
        Library.TUTTI.run(2, classes, "Jobs", "turns").stdout().lines().toList(),
        IntStream.range(0, 2000).mapToObj(turn -> "turn " + turn).toList());
  }

  @Test
  public void oneRanksExitEndsAMulticoreJob() {
    Result result = Library.TUTTI.run(2, classes, "Jobs", "exit");
    assertEquals(result.stdout(), "found\n");
    assertEquals(
        result.stderr(),
        "tutti: rank 1 exited without having called MPI.Finalize, which ends the job\n");
  }

  @Test
  public void objectsOfAnotherJobAreNotDecoded() throws IOException {
    Path folder = Files.createTempDirectory("tutti-objects");
    try {
      Path prefix = folder.resolve("bytes");
      Result own = launch("Jobs").args("record", prefix).run().assertSuccess();
      assertEquals(own.stdout(), "decoded text\n".repeat(2));
      Result other = launch("Jobs").args("replay", prefix).run().assertSuccess();
      assertEquals(other.stdout(), "refused null\n".repeat(2));
    } finally {
      Job.delete(folder);
    }
  }

  @Test
  public void aHangReportNamesTheProgramsLines() throws IOException {
    launch("Jobs")
        .args("deadlock")
        .parameter("diag_timeout", "5s")
        .run()
        .assertFailure()
        .assertStderrContains("Deadlock: ranks 0, 1 wait for each other.")
        .assertStderrContains("rank 0 waits in Recv at " + line("waits for ints"))
        .assertStderrContains("rank 1 waits in Recv at " + line("waits for objects"))
        .assertStderrContains("tag -7, on COMM_WORLD");
  }

  @Test
  public void theCheckNamesTheProgramsLine() throws IOException {
    launch("Jobs")
        .args("roots")
        .parameter("diag_check", true)
        .run()
        .assertFailure()
        .assertStderrContains("diag_check: the ranks of COMM_WORLD name different roots")
        .assertStderrContains("Bcast at " + line("differs in root"));
  }

  @Test
  public void theCheckNamesASendThatWasNotReceived() throws IOException {
    launch("Jobs")
        .args("unreceived")
        .parameter("diag_check", true)
        .run()
        .assertStderrContains("Send at " + line("is never received"));
  }

  private static String line(String comment) throws IOException {
    String source = Files.readString(Library.sources("habits").resolve("Jobs.java"));
    int at = source.indexOf("// " + comment);
    assertTrue(at > 0, comment);
    return "Jobs.java:" + source.substring(0, at).lines().count();
  }
}
