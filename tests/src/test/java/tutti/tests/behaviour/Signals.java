package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;

import java.util.concurrent.atomic.AtomicBoolean;
import tutti.tests.launch.Case;

/**
 * What the JVM implements with signals, which a native library can take from it. The job compiles
 * in the foreground, so that the warm-up loops end in compiled code.
 */
final class Signals {
  private static final int WARM_UP = 50_000;

  private Signals() {}

  private static int length(int[] array) {
    return array.length;
  }

  private static int quotient(int dividend, int divisor) {
    return dividend / divisor;
  }

  private static int depth(int left) {
    return left == 0 ? 0 : 1 + depth(left - 1);
  }

  @Case
  static void nullChecksInCompiledCode() {
    int[] one = new int[1];
    for (int round = 0; round < 3; round++) {
      int sum = 0;
      for (int i = 0; i < WARM_UP; i++) {
        sum += length(one);
      }
      assertEquals(sum, WARM_UP);
      assertThrows(NullPointerException.class, () -> length(null));
    }
  }

  @Case
  static void divisionByZero() {
    for (int divisor = 1; divisor <= WARM_UP; divisor++) {
      assertEquals(quotient(divisor, divisor), 1);
      if (divisor == 1 || divisor == WARM_UP) {
        assertThrows(ArithmeticException.class, () -> quotient(1, 0));
      }
    }
  }

  @Case
  static void stackOverflowsOnEveryThread() throws Exception {
    assertThrows(StackOverflowError.class, () -> depth(Integer.MAX_VALUE));
    Threads.together(
        2, thread -> assertThrows(StackOverflowError.class, () -> depth(Integer.MAX_VALUE)));
    Bounds.assertCollectivesStillWork();
  }

  @Case
  static void safepointsStopCompiledLoops() throws Exception {
    AtomicBoolean stop = new AtomicBoolean();
    Threads.together(
        2,
        thread -> {
          if (thread == 1) {
            Thread.sleep(50);
            System.gc();
            stop.set(true);
          }
          while (!stop.get()) {
            assertEquals(quotient(2, 2), 1);
          }
        });
  }
}
