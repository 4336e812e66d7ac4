package tutti.tests.gpucheck;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;

import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.testng.annotations.Test;

/** The verdict's logic, on made-up times, since only a GPU would reach most of it. */
public class TargetsTest {
  private static final long MIB = 1 << 20;
  private static final Targets GPU = new Targets(true);
  private static final PrintStream SILENT = new PrintStream(OutputStream.nullOutputStream());

  private static SortedMap<Long, Double> times(long key, double time, long other, double itsTime) {
    return new TreeMap<>(Map.of(key, time, other, itsTime));
  }

  @Test
  public void theKernelIsJudgedByTheBytesThatItMoves() {
    assertEquals(
        GPU.kernel(256 * MIB, times(1, 200, 2, 350)),
        "met: 86% on 256 MiB (2300.9 against 2684.4 GB/s)");
    assertTrue(GPU.kernel(256 * MIB, times(1, 200, 2, 356)).startsWith("MISSED: 84%"));
  }

  @Test
  public void allreduceIsJudgedAtOneSize() {
    SortedMap<Long, Double> byHand = times(MIB, 1, 4 * MIB, 1000);
    assertEquals(
        GPU.allreduce(4 * MIB, times(MIB, 9, 4 * MIB, 100), byHand),
        "met: 10.0x on 4 MiB (100 against 1000 us)");
    assertTrue(GPU.allreduce(4 * MIB, times(MIB, 0, 4 * MIB, 101), byHand).startsWith("MISSED"));
  }

  @Test
  public void ncclIsJudgedAtItsWorstSize() {
    SortedMap<Long, Double> fromC = times(MIB, 100, 4 * MIB, 200);
    assertEquals(
        GPU.nccl(times(MIB, 109, 4 * MIB, 190), fromC, 2),
        "met: +9% at worst, on 1 MiB (109 against 100 us)");
    assertTrue(GPU.nccl(times(MIB, 90, 4 * MIB, 222), fromC, 2).startsWith("MISSED: +11%"));
  }

  @Test
  public void nothingIsMetWithoutAGpuOrAFigure() {
    assertTrue(new Targets(false).kernel(MIB, times(1, 9, 2, 1)).startsWith("unmeasured: not a"));
    assertEquals(GPU.nccl(null, times(1, 1, 2, 1), 2), "unmeasured: its step failed");
  }

  @Test
  public void ncclMeetsNothingOnASharedGpu() {
    SortedMap<Long, Double> same = times(MIB, 100, 4 * MIB, 200);
    assertEquals(
        GPU.nccl(same, same, 1),
        "unmeasured: the ranks shared one device: +0% at worst, on 1 MiB (100 against 100 us)");
  }

  @Test
  public void onlyARunWithoutGapsHasPassed() {
    Steps steps = new Steps(Duration.ofHours(1), SILENT);
    NcclProbe nccl = new NcclProbe(3, "");
    assertTrue(steps.verdict(nccl.gaps(2, true)).startsWith("PASSED all"));
    assertTrue(steps.verdict(nccl.gaps(2, false)).matches("INCOMPLETE: .* but NCCL never ran"));
    assertTrue(steps.verdict(nccl.gaps(1, true)).matches("INCOMPLETE: .* shared one device"));
  }

  @Test
  public void aStepThatFailsOrFindsNoTimeFailsTheCheck() {
    Steps steps = new Steps(Duration.ofHours(1), SILENT);
    assertNull(steps.run("made to fail", () -> Integer.valueOf("none"), number -> ""));
    assertEquals(steps.run("after it", () -> "done", text -> ""), "done");
    String verdict = steps.verdict(List.of("a gap"));
    assertTrue(verdict.matches("FAILED 1 of 2 steps .*: made to fail. Also, a gap"), verdict);

    Steps late = new Steps(Duration.ZERO, SILENT);
    assertNull(late.run("made too late", () -> "done", text -> ""));
    assertFalse(late.allPassed());
  }
}
