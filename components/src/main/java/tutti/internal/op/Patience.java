package tutti.internal.op;

/**
 * Decides how long a wait spins before it yields, from how long yields have lasted.
 *
 * <ul>
 *   <li>A yield that returns at once found the core free: spin briefly.
 *   <li>One that lasts microseconds ran another rank, which soon yielded back: do not spin, since
 *       the peer awaited may need this very core.
 *   <li>One that lasts a time slice ran something that never yields, such as the JIT compiler. Each
 *       yield then costs a slice and helps no peer, so spin for longer and longer.
 * </ul>
 *
 * Where ranks are known to outnumber their cores, waits never spin.
 */
final class Patience {
  static final long USUAL_NANOS = 10_000;

  /** Far less than a slice, or ranks that share a core would take each other for such threads. */
  static final long LONGEST_NANOS = 150_000;

  private static final long SWITCH_NANOS = 2_000;
  private static final long SLICE_NANOS = 1_000_000;

  /** Quick yields in a row after which the core counts as free. */
  private static final int QUICK_YIELDS = 32;

  private long spinNanos = USUAL_NANOS;
  private int quickYields;
  private boolean oversubscribed;

  long spinNanos() {
    return spinNanos;
  }

  void neverSpin() {
    oversubscribed = true;
    spinNanos = 0;
  }

  void yielded(long nanos) {
    if (oversubscribed) {
      return;
    }
    if (nanos >= SWITCH_NANOS) {
      quickYields = 0;
      spinNanos = nanos < SLICE_NANOS ? 0 : Math.min(2 * spinNanos + USUAL_NANOS, LONGEST_NANOS);
    } else if (++quickYields == QUICK_YIELDS) {
      quickYields = 0;
      spinNanos = USUAL_NANOS;
    }
  }
}
