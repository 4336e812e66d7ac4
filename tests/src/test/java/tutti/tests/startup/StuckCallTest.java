package tutti.tests.startup;

import static org.testng.Assert.assertFalse;

import mpi.MPI;
import mpi.MPIException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Result;

/** A call into UCX or PMIx that never returns is named by the rank that is in it. */
public class StuckCallTest {
  private static final String PERIOD = "-DtuttiInternal.fenceMillis=";
  private static final String ENDS = "rank 1 is ending the job at diag_timeout: it has waited ";

  @DataProvider
  Object[][] calls() {
    return new Object[][] {
      {"PMIx_Put", "launch.Pmix.put. PMIx does not return"},
      {"PMIx_Fence", "launch.Pmix.exchange. Some rank is late"},
      {"ucp_init_version", "ucx.Ucp.open. UCX does not return"},
      {"ucp_ep_create", "ucx.Ucp.connect. UCX does not return"},
    };
  }

  private static Launch stuckIn(String function) {
    return Faults.job(StuckCallTest.class, 2).parameter("pml", "ucx").args(function);
  }

  @Test(dataProvider = "calls", groups = "full")
  public void diagTimeoutEndsTheJob(String function, String report) {
    stuckIn(function)
        .jvmOptionOnRank(1, PERIOD + 6000, "-Dtutti.diag_timeout=8s")
        .jvmOptionOnRank(0, "-Dtutti.diag_timeout=8s")
        .runToAnAbortInInit()
        .assertStderrContains(ENDS + "8 s in Init. It is in the native call " + report);
  }

  @Test
  public void beforeThereIsALauncherToEndTheJob() {
    stuckIn("PMIx_Init")
        .jvmOptionOnRank(1, PERIOD + 6000, "-Dtutti.diag_timeout=6s")
        .runToAnAbortInInit()
        .assertStderrContains(ENDS + "6 s in Init. It is in the native call launch.Pmix.init.");
  }

  @Test(groups = "full")
  public void theRankThatWaitsLeavesTheReportToIt() {
    Result result =
        stuckIn("ucp_worker_create").parameter("diag_timeout", "1s").runToAnAbortInInit();
    result.assertStderrContains(ENDS + "10 s in Init");
    result.assertStderrContains("ucx.Ucp.createWorker. UCX does not return");
    assertFalse(result.stderr().contains("rank 0 is ending"), result.toString());
  }

  /** Only rank 0 has a limit, by which the job ends after rank 1's report. */
  @Test(groups = "full")
  public void withNoLimitItIsReportedOnce() {
    stuckIn("ucp_worker_create")
        .jvmOptionOnRank(1, PERIOD + 5000)
        .jvmOptionOnRank(0, "-Dtutti.diag_timeout=1s")
        .runToAnAbortInInit()
        .assertPrintedOnce(
            "rank 1 has waited 5 s in Init, and keeps waiting. It is in the native call ucx.Ucp.createWorker.");
  }

  /** A child on its parents' host opens UCX only as it connects to them. */
  @Test(groups = "full")
  public void whileAChildJoinsItsParents() {
    Faults.job(Parents.class, 2)
        .runToAnAbortInInit()
        .assertStderrContains("10 s in Init. It is in the native call ucx.Ucp.createWorker.");
  }

  /** The rank that knows where the shim is gives it to the child. */
  public static final class Parents {
    private Parents() {}

    public static void main(String[] args) throws MPIException {
      String shim = System.getProperty("shim");
      String[] line = {
        "LD_PRELOAD=" + shim,
        System.getProperty("java.home") + "/bin/java",
        "-cp",
        System.getProperty("java.class.path"),
        "-Dshim=" + shim,
        "-Dtutti.diag_timeout=10s",
        StuckCallTest.class.getName(),
        "ucp_worker_create"
      };
      MPI.Init(args);
      MPI.COMM_WORLD.spawn("env", line, 1, MPI.INFO_NULL, 1, null).barrier();
    }
  }

  public static void main(String[] args) throws MPIException {
    if (Faults.attach()) {
      Faults.hang(args[0]);
    }
    MPI.Init(args);
    MPI.Finalize();
  }
}
