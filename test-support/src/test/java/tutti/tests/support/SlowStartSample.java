package tutti.tests.support;

import mpi.Intracomm;
import mpi.MPIException;
import org.testng.annotations.Test;
import tutti.test.MpiTest;

/** A user's TestNG test. TestNG makes its instance before it starts the suite. */
public class SlowStartSample {
  public SlowStartSample() {
    JupiterSamples.outlastTheLimitOnRankOne();
  }

  @Test
  @MpiTest(ranks = 2, jvmArgs = JupiterSamples.SOON)
  public void meets(Intracomm world) throws MPIException {
    world.barrier();
  }
}
