package tutti.internal.op;

import static org.testng.Assert.assertEquals;

import org.testng.annotations.Test;

public class PatienceTest {
  private static final long QUICK = 400;
  private static final long TO_A_PEER = 5_000;
  private static final long A_SLICE = 3_000_000;

  private static long after(Patience patience, int yields, long nanos) {
    for (int i = 0; i < yields; i++) {
      patience.yielded(nanos);
    }
    return patience.spinNanos();
  }

  @Test
  public void aPeerOnTheCoreEndsSpinningUntilItLeaves() {
    Patience patience = new Patience();
    assertEquals(after(patience, 1, TO_A_PEER), 0);
    assertEquals(after(patience, 5, QUICK), 0);
    assertEquals(after(patience, 50, QUICK), Patience.USUAL_NANOS);
  }

  @Test
  public void aThreadThatKeepsTheCoreLengthensSpinning() {
    Patience patience = new Patience();
    assertEquals(after(patience, 20, A_SLICE), Patience.LONGEST_NANOS);
    assertEquals(after(patience, 1, TO_A_PEER), 0);
  }

  @Test
  public void oversubscribedRanksNeverSpin() {
    Patience patience = new Patience();
    patience.neverSpin();
    assertEquals(after(patience, 20, A_SLICE), 0);
    assertEquals(after(patience, 50, QUICK), 0);
  }
}
