package tutti.tests.gpucheck;

import tutti.tests.launch.Cases;

/** Times a call as bench/nccl.c does: by the best of some batches, after a call to warm up. */
final class Stopwatch {
  private static final int BATCHES = 5;

  /** Gives the slowest rank's time, and lets the ranks leave together. */
  interface Slowest {
    double of(double microseconds) throws Exception;
  }

  private Stopwatch() {}

  static double microseconds(Cases.Body call, int milliseconds, Slowest slowest) throws Exception {
    batch(call, 1, slowest);
    long calls = 1 + (long) (milliseconds * 1e3 / BATCHES / batch(call, 1, slowest));
    double best = Double.POSITIVE_INFINITY;
    for (int i = 0; i < BATCHES; i++) {
      best = Math.min(best, batch(call, calls, slowest));
    }
    return best;
  }

  private static double batch(Cases.Body call, long calls, Slowest slowest) throws Exception {
    slowest.of(0);
    long start = System.nanoTime();
    for (long i = 0; i < calls; i++) {
      call.run();
    }
    return slowest.of((System.nanoTime() - start) / 1e3 / calls);
  }
}
