package tutti.tests.profile;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import mpi.CartComm;
import mpi.File;
import mpi.Intracomm;
import mpi.MPI;
import mpi.Request;
import mpi.Win;
import org.testng.SkipException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Job;
import tutti.tests.launch.Launch;

/** Rank 2 of four sleeps before each step of some pattern, and the page must name it. */
public class LateRankTest {
  /** The job. */
  public static final class Sleeper {
    private Sleeper() {}

    public static void main(String[] args) throws Exception {
      MPI.Init(args);
      Intracomm world = MPI.COMM_WORLD;
      int rank = world.getRank();
      // World rank 2 is rank 0 here.
      Intracomm pair = world.split(rank % 2, -rank);
      pair.setName(rank % 2 == 0 ? "even" : "odd");
      CartComm line = world.createCart(new int[] {4}, new boolean[] {false}, false);
      int[] one = new int[1];
      ByteBuffer direct = MPI.newByteBuffer(4);
      Win window = args[0].equals("fence") ? new Win(direct, 4, 1, MPI.INFO_NULL, world) : null;
      int mode = MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE;
      File file = args[0].equals("writeAtAll") ? new File(world, "data", mode) : null;
      for (int step = 0; step < 5; step++) {
        Thread.sleep(rank == 2 ? 700 : 0);
        switch (args[0]) {
          case "allReduce" -> world.allReduce(one, 1, MPI.INT, MPI.SUM);
          case "reduce" -> world.reduce(one, 1, MPI.INT, MPI.SUM, 1);
          case "bcast" -> world.bcast(one, 1, MPI.INT, 2);
          case "iAllReduce" -> world.iAllReduce(direct, 1, MPI.INT, MPI.SUM).waitFor();
          case "neighbours" -> line.neighborAllGather(one, 1, MPI.INT, new int[2], 1, MPI.INT);
          case "split" -> world.split(rank % 2, 0).free();
          case "dup" -> world.dup().free();
          case "sub" -> line.sub(new boolean[] {true}).free();
          case "fence" -> window.fence(0);
          case "writeAtAll" -> file.writeAtAll(4L * rank, one, 1, MPI.INT);
          case "pair" -> {
            // Rank 0 is as late for the barrier as rank 2, through no fault of its own.
            pair.allReduce(one, 1, MPI.INT, MPI.SUM);
            Thread.sleep(rank == 0 ? 20 : 0);
            world.barrier();
          }
          default -> relay(world, direct);
        }
      }
      if (window != null) {
        window.free();
      }
      if (file != null) {
        file.close();
      }
      MPI.Finalize();
    }

    /** A token goes 2, 3, 0, 1, and each waits for it in another way. */
    private static void relay(Intracomm world, ByteBuffer token) throws Exception {
      int rank = world.getRank();
      if (rank == 3) {
        world.probe(MPI.ANY_SOURCE, 0);
        world.recv(token, 1, MPI.INT, MPI.ANY_SOURCE, 0);
      } else if (rank == 0) {
        Request.waitAll(new Request[] {world.iRecv(token, 1, MPI.INT, 3, 0)});
      } else if (rank == 1) {
        world.recv(token, 1, MPI.INT, 0, 0);
      }
      if (rank != 1) {
        world.send(token, 1, MPI.INT, (rank + 1) % 4, 0);
      }
    }
  }

  @DataProvider
  public static Object[][] patterns() {
    return new Object[][] {
      {"pair", "allReduce on communicator \"even\""}, {"relay", "sends and receives"}
    };
  }

  @DataProvider
  public static Object[][] morePatterns() {
    return new Object[][] {
      {"allReduce", "allReduce on COMM_WORLD"},
      {"bcast", "bcast on COMM_WORLD"},
      {"split", "split on COMM_WORLD"},
      {"dup", "dup on COMM_WORLD"},
      {"sub", "sub on the communicator of world ranks 0-3"},
      {"fence", "fence on the communicator of world ranks 0-3"},
      {"writeAtAll", "writeAtAll on the communicator of world ranks 0-3"},
      {"iAllReduce", "iAllReduce on COMM_WORLD"},
      {"neighbours", "neighborAllGather on the communicator of world ranks 0-3"}
    };
  }

  private static Launch sleeper(String pattern) {
    return Launch.of(Sleeper.class).ranks(4).args(pattern);
  }

  @Test(dataProvider = "patterns")
  public void namesTheLateRank(String pattern, String place) throws IOException {
    Report report = Report.of(sleeper(pattern));
    report.assertSays("culprit", "Rank 2 was late");
    report.assertSays("culprit", place);
  }

  @Test(dataProvider = "morePatterns", groups = "full")
  public void namesItInOtherCollectives(String pattern, String place) throws IOException {
    namesTheLateRank(pattern, place);
  }

  /** Only the root waits in the reductions. The others run ahead and wait in Finalize. */
  @Test(groups = "full")
  public void namesALeafOfAReductionThoughClocksDiffer() throws IOException {
    List<String> probe = List.of("unshare", "--time", "--fork", "true");
    if (Job.run(probe, Map.of(), Duration.ofSeconds(30)).status() != 0) {
      throw new SkipException("a time namespace cannot be made; that needs root");
    }
    Launch launch = sleeper("reduce");
    launch.wrapperOnRank(3, "unshare", "--time", "--fork", "--monotonic", "100000");
    Report.of(launch).assertSays("culprit", "Rank 2 was late");
  }
}
