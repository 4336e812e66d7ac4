package tutti.tests.lifecycle;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.ArrayList;
import java.util.List;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.testng.annotations.Test;
import tutti.spi.Collective;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Result;
import tutti.tests.launch.Selection;

/** When coll-hcoll has no shared memory left to lease, coll-base serves until it has again. */
public class ManyCommunicatorsTest {
  private static final int COMMUNICATORS = 2000;

  @Test
  public void communicatorsOutnumberLeases() {
    Result result =
        Launch.of(ManyCommunicatorsTest.class)
            .parameter("coll_verbose", true)
            .run()
            .assertSuccess();
    List<String> modules =
        new Selection(result).rows(Collective.BARRIER).stream().map(Selection.Row::module).toList();
    assertTrue(modules.size() > COMMUNICATORS, modules.size() + " tables");
    assertEquals(modules.get(0), "hcoll");
    assertEquals(modules.subList(modules.size() - 2, modules.size()), List.of("base", "hcoll"));
  }

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    useAtOnce(COMMUNICATORS);
    // A lease may be taken again only when no peer can still be reading it.
    MPI.COMM_WORLD.barrier();
    useAtOnce(1);
    MPI.Finalize();
  }

  private static void useAtOnce(int count) throws MPIException {
    List<Intracomm> comms = new ArrayList<>();
    while (comms.size() < count) {
      comms.add(MPI.COMM_WORLD.dup());
    }
    int[][] sums = new int[count][1];
    Request[] requests = new Request[count];
    for (int turn = 0; turn < count; turn++) {
      // Communicators are independent, so the ranks may start in opposite orders.
      int i = Ranks.rank() == 0 ? turn : count - 1 - turn;
      sums[i][0] = i + Ranks.rank();
      requests[i] = comms.get(i).iAllReduce(sums[i], 1, MPI.INT, MPI.SUM);
    }
    Request.waitAll(requests);
    for (int i = 0; i < count; i++) {
      assertEquals(sums[i][0], 2 * i + 1);
      comms.get(i).free();
    }
  }
}
