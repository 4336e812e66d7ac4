import static org.junit.jupiter.api.Assertions.assertEquals;

import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import tutti.test.MpiTest;

class SumTest {
  @MpiTest(ranks = {1, 4})
  void everyRankCounts(Intracomm world) throws MPIException {
    int[] count = {1};
    world.allReduce(count, 1, MPI.INT, MPI.SUM);
    assertEquals(world.getSize(), count[0]);
    System.out.println(System.getProperty("greeting") + " from " + count[0]);
  }

  @MpiTest(ranks = 4)
  void failsOnOneRank(Intracomm world) throws MPIException {
    assert world.getRank() != 2 : "assertions are on";
    world.barrier();
  }

  @MpiTest(ranks = 2, jvmArgs = "-Dtutti.diag_timeout=5s")
  void hangs(Intracomm world) throws MPIException {
    world.recv(new int[1], 1, MPI.INT, 1 - world.getRank(), 0);
  }
}
