package tutti.tests.differential;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Launch;
import tutti.tests.launch.NativeMpi;
import tutti.tests.launch.Project;

/** Plays the same random scenarios on Tutti and on Open MPI. Both leave their folders in target. */
public class DifferentialTest {
  private static final long SEED = Long.getLong("differential.seed", 1);
  private static final int SHOWN = 5;

  /**
   * On about half of these files, Open MPI 4.1.4's default algorithm for collective I/O, vulcan,
   * leaves other bytes than its independent calls do, and than its algorithms individual and
   * dynamic.
   */
  private static final List<String> PEER_OPTIONS = List.of("--mca", "fcoll", "individual");

  private Path driver;

  @BeforeClass
  void compileDriver() {
    driver = NativeMpi.compile("differential", "tests/src/test/c/differential.c");
  }

  private static Object[] topic(String name, int ranks, int scenarios, Consumer<Script> writer) {
    return new Object[] {name, ranks, scenarios, writer};
  }

  @DataProvider
  Object[][] topics() {
    return new Object[][] {
      topic("datatypes", 1, 1500, TypeScenarios::write),
      topic("groups", 6, 200, GroupScenarios::write),
      topic("topologies", 6, 60, TopologyScenarios::write),
      topic("files", 3, 60, FileScenarios::write),
    };
  }

  @Test(dataProvider = "topics")
  public void tuttiAgreesWithOpenMpi(String name, int ranks, int scenarios, Consumer<Script> writer)
      throws IOException {
    Script script = new Script(ranks, SEED);
    for (int i = 0; i < scenarios; i++) {
      writer.accept(script);
    }
    List<String> found = play(name, script, line -> line).differences();
    List<String> shown = found.stream().limit(SHOWN).toList();
    assertTrue(
        found.isEmpty(),
        found.size() + " differences with seed " + SEED + ":\n" + String.join("\n", shown));
  }

  /** Tutti is given the blocks in the other order, which changes no size, extent or position. */
  @Test
  public void misplacedBytesAreNoticed() throws IOException {
    Script script = new Script(1, SEED);
    script.files.put("file.0", new byte[0]);
    script.begin();
    script.all("indexed 2 2 1 1 2 0 2");
    script.all("pack 10 1 64");
    script.all("open 0");
    script.all("write 2 0 1 10 12 7");
    script.all("close");
    List<String> found =
        play("misplaced", script, line -> line.replace("2 0 2", "2 2 0")).differences();
    assertEquals(found.size(), 2, found.toString());
    assertTrue(
        found.get(0).matches("(?s).*pack 10 1 64 ->[^\n]*\n  but Open MPI says.*"), found.get(0));
    assertEquals(found.get(1), "file.0 differs at byte 0");
  }

  @Test
  public void onlyBetterDimensionsMayDiffer() {
    assertTrue(Comparison.agree("dims 72 2 0 0", " 9 8", " 12 6"));
    for (String worse : List.of(" 18 4", " 8 9", " 9 9")) {
      assertFalse(Comparison.agree("dims 72 2 0 0", worse, " 12 6"), worse);
    }
  }

  private Comparison play(String name, Script script, UnaryOperator<String> forTutti)
      throws IOException {
    Path peer = lay(name + "-openmpi", script, line -> line);
    Path tutti = lay(name + "-tutti", script, forTutti);
    NativeMpi.run(script.ranks, PEER_OPTIONS, driver, peer.toString()).assertSuccess();
    Launch.of(Player.class).ranks(script.ranks).args(tutti).run().assertSuccess();
    return new Comparison(script, tutti, peer);
  }

  private static Path lay(String name, Script script, UnaryOperator<String> edit)
      throws IOException {
    Path folder =
        Files.createDirectories(Project.built("tests/target").resolve("scenarios/" + name));
    for (int rank = 0; rank < script.ranks; rank++) {
      Files.write(
          folder.resolve("script." + rank), script.lines.get(rank).stream().map(edit).toList());
      Files.deleteIfExists(folder.resolve("answers." + rank));
    }
    for (var file : script.files.entrySet()) {
      Files.write(folder.resolve(file.getKey()), file.getValue());
    }
    return folder;
  }
}
