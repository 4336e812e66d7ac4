import static org.testng.Assert.assertEquals;

import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.testng.annotations.Test;
import tutti.test.MpiTest;

public class SumTest {
  @Test
  @MpiTest(ranks = {1, 4})
  public void everyRankCounts(Intracomm world) throws MPIException {
    int[] count = {1};
    world.allReduce(count, 1, MPI.INT, MPI.SUM);
    assertEquals(count[0], world.getSize());
    System.out.println(System.getProperty("greeting") + " from " + count[0]);
  }

  @Test
  @MpiTest(ranks = 4)
  public void failsOnOneRank(Intracomm world) throws MPIException {
    assert world.getRank() != 2 : "assertions are on";
    world.barrier();
  }

  @Test
  @MpiTest(ranks = 2, jvmArgs = "-Dtutti.diag_timeout=5s")
  public void hangs(Intracomm world) throws MPIException {
    world.recv(new int[1], 1, MPI.INT, 1 - world.getRank(), 0);
  }
}
