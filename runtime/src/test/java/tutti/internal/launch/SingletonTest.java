package tutti.internal.launch;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.util.List;
import java.util.Map;
import org.testng.annotations.Test;
import tutti.internal.Failure;

public class SingletonTest {
  private static final List<String> SIZES =
      List.of(
          "PMI_SIZE",
          "SLURM_STEP_NUM_TASKS",
          "OMPI_COMM_WORLD_SIZE",
          "MV2_COMM_WORLD_SIZE",
          "JSM_NAMESPACE_SIZE",
          "FLUX_JOB_SIZE");

  private static void assertRefused(String variable, String value) {
    String message =
        expectThrows(Failure.class, () -> Singleton.create(Map.of(variable, value))).getMessage();
    assertTrue(message.startsWith(variable + "=" + value + " shows "), message);
    assertTrue(message.endsWith("unset " + variable + " to run alone"), message);
  }

  @Test
  public void aLauncherOfSeveralProcessesIsRefusedAndOneOfOneIsNot() {
    for (String variable : SIZES) {
      assertRefused(variable, "4");
      assertEquals(Singleton.create(Map.of(variable, "1")).size(), 1);
    }
  }

  @Test
  public void aLauncherThatGivesNoSizeIsRefusedOnEveryRank() {
    for (String variable : List.of("PMI_PORT", "PALS_RANKID", "ALPS_APP_PE", "MP_CHILD")) {
      assertRefused(variable, "0");
      assertRefused(variable, "1");
    }
  }

  @Test
  public void anAllocationIsNoLauncher() {
    Map<String, String> batch =
        Map.of("SLURM_JOB_ID", "7", "SLURM_NTASKS", "8", "SLURM_PROCID", "0", "PBS_NP", "8");
    assertEquals(Singleton.create(batch).size(), 1);
  }
}
