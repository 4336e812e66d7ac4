package tutti.tests.lifecycle;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static tutti.tests.lifecycle.Ranks.rank;

import java.nio.file.Path;
import java.util.Set;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.spi.Collective;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Project;
import tutti.tests.launch.Result;
import tutti.tests.launch.Selection;

/** Ranks use the same components, or do not start. */
public class ComponentsTest {
  private static final String STARTED = "past Init";
  private static final String STAR = "examples/component/target/star.jar";

  @DataProvider
  public Object[] settings() {
    return new Object[] {
      "coll=base",
      "coll_hcoll_enable=false",
      "coll_base_allreduce_algorithm=ring",
      "coll_reproducible=true",
      "coll_cut_user_ops=true"
    };
  }

  @Test(dataProvider = "settings")
  public void ranksWithDifferentSettingsFailInInit(String setting) {
    assertFailsInInit(Launch.of(Broadcast.class).jvmOptionOnRank(1, "-Dtutti." + setting));
  }

  @Test
  public void ranksThatOrderComponentsDifferentlyFailInInit() {
    assertFailsInInit(
        Launch.of(Broadcast.class)
            .classPath(Project.built(STAR))
            .jvmOptionOnRank(1, "-Dtutti.coll_star_priority=50"));
  }

  @Test
  public void aSettingThatDoesNotSwaySelectionMayDiffer() {
    Launch.of(Broadcast.class)
        .jvmOptionOnRank(1, "-Dtutti.coll_verbose=true")
        .run()
        .assertSuccess()
        .assertStdoutContains(STARTED);
  }

  @Test
  public void oneVoteAgainstTurnsAModuleOffOnAllRanks() {
    Path registration = Project.originOf(PickyComponent.class).resolve("picky");
    Launch.of(Vote.class).ranks(3).classPath(registration).run().assertSuccess();
  }

  @Test
  public void aThirdPartyJarReplacesOneCollective() {
    Result result =
        Launch.of(Broadcast.class)
            .ranks(3)
            .classPath(Project.built(STAR))
            .parameter("coll_verbose", true)
            .run()
            .assertSuccess();
    Selection selection = new Selection(result);
    assertEquals(selection.rows(Collective.BCAST).get(0).module(), "star");
    assertEquals(selection.modules(Collective.SCAN), Set.of("base"));
    assertEquals(selection.rows(Collective.BARRIER).get(0).module(), "hcoll");
  }

  private static void assertFailsInInit(Launch launch) {
    Result result = launch.run().assertFailure().assertStderrContains("mpi.MPIException");
    result.assertStderrContains("Init").assertStderrContains("settings");
    assertFalse(result.stdout().contains(STARTED), result.toString());
  }

  private static void broadcast(Intracomm comm) throws MPIException {
    for (int root = 0; root < comm.getSize(); root++) {
      int[] expected = IntStream.range(root, root + 100).toArray();
      int[] data = comm.getRank() == root ? expected.clone() : new int[expected.length];
      comm.bcast(data, data.length, MPI.INT, root);
      assertEquals(data, expected);
    }
  }

  /** Broadcasts from every root. */
  public static final class Broadcast {
    private Broadcast() {}

    public static void main(String[] args) throws MPIException {
      MPI.Init(args);
      System.out.println(STARTED);
      broadcast(MPI.COMM_WORLD);
      MPI.Finalize();
    }
  }

  /** Uses a communicator that {@link PickyComponent} refuses, then one that it accepts. */
  public static final class Vote {
    private Vote() {}

    public static void main(String[] args) throws MPIException {
      MPI.Init(args);
      int before = PickyComponent.open;
      Intracomm three = MPI.COMM_WORLD.dup();
      assertEquals(PickyComponent.open, before, "open modules after a lost vote");
      broadcast(three);
      broadcast(MPI.COMM_WORLD);
      assertEquals(PickyComponent.served, 0, "calls served after a lost vote");

      Intracomm fewer = MPI.COMM_WORLD.split(rank() / 2, 0);
      broadcast(fewer);
      assertEquals(PickyComponent.served, fewer.getSize(), "calls served after a won vote");
      three.free();
      int withFewer = PickyComponent.open;
      Prequest barrier = fewer.barrierInit();
      assertEquals(PickyComponent.open, withFewer + 1, "open modules with a persistent call");
      fewer.free();
      assertEquals(PickyComponent.open, before + 1, "open modules while its request lives");
      barrier.free();
      assertEquals(PickyComponent.open, before, "open modules after free");
      MPI.Finalize();
    }
  }
}
