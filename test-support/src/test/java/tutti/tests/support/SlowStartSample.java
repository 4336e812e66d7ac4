package tutti.tests.support;

import mpi.Intracomm;
import mpi.MPIException;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;
import tutti.test.MpiTest;

/** A user's TestNG test. TestNG makes its instance before it starts the suite. */
public class SlowStartSample {
  public SlowStartSample() {
    JupiterSamples.delayRankOne();
  }

  @BeforeMethod(timeOut = 3000)
  public void setUp() throws InterruptedException {
    Thread.sleep(Long.getLong("sample.setUp", 0));
  }

  @Test
  @MpiTest(ranks = 1, jvmArgs = "-Dsample.setUp=600000")
  public void hasAnEndlessSetUp() {}

  @Test
  @MpiTest(
      ranks = 2,
      jvmArgs = {JupiterSamples.SOON, "-Dsample.delay=600000"})
  public void neverStarts(Intracomm world) throws MPIException {
    world.barrier();
  }

  @Test
  @MpiTest(ranks = 2, jvmArgs = JupiterSamples.SOON)
  public void meets(Intracomm world) throws MPIException {
    world.barrier();
  }
}
