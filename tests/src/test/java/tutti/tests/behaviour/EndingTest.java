package tutti.tests.behaviour;

import static org.testng.Assert.assertFalse;

import java.time.Duration;
import mpi.MPI;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Result;

/** The exit status and the last words of a job that does not end well. */
public class EndingTest {
  @DataProvider
  Object[][] endings() {
    return new Object[][] {
      {Ending.ABORT, true, 43, "rank 1"},
      {Ending.BAD_RANK, true, MPI.ERR_RANK, "MPI_ERR_RANK: send on rank 1"},
      {Ending.UNCAUGHT_EXCEPTION, true, 1, Ending.COMPLAINT},
      {Ending.NO_FINALIZE, true, 1, "without having called MPI.Finalize"},
      {Ending.ABORT, false, 43, "rank 0"},
      {Ending.BAD_RANK_UNDER_ERRORS_ABORT, false, MPI.ERR_RANK, "MPI_ERR_RANK: send on rank 0"},
      {Ending.BAD_DATATYPE, false, MPI.ERR_TYPE, "MPI_ERR_TYPE"},
      {Ending.TRUNCATED_REQUEST, false, MPI.ERR_TRUNCATE, "MPI_ERR_TRUNCATE"},
      {Ending.UNCAUGHT_EXCEPTION, false, 1, "Ending.happen"},
    };
  }

  @Test(dataProvider = "endings")
  public void endsTheJob(Ending ending, boolean underMpirun, int status, String lastWords) {
    Launch launch = Launch.of(Ending.class).args(ending).timeout(Duration.ofMinutes(1));
    Result result = (underMpirun ? launch : launch.singleton()).run();
    result.assertStatus(status).assertStderrContains(lastWords);
    assertFalse(result.stdout().contains(Ending.TOO_FAR), result.toString());
  }
}
