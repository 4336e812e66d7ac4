package tutti.internal.coll;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import tutti.internal.operand.Operand;
import tutti.internal.operation.Operation;
import tutti.spi.Collective;

/**
 * Makes sure that all ranks have the same size before one runs an algorithm that the others might
 * not have chosen, or might split into other segments.
 *
 * <p>A rank with a small call starts the algorithm for small calls at once, and knows of no check.
 * So a rank with a large call first runs that algorithm too, with no data and its size {@link
 * tutti.internal.operation.CollectiveState#announced}, which fails every rank that receives from
 * one of another size. Where all receive from all, that is enough. Elsewhere a {@link
 * SizeAgreement} follows, which any rank that has failed vetoes.
 */
final class SizeCheck implements Runnable, Operation.Listener {
  /** Keeps later calls behind the one that is checked, so that modules get them in order. */
  private final CallOrder order = new CallOrder();

  // The calls in that order, oldest first, what was selected for each, and what follows its check.
  // Where the call then simply starts, its continuation is this object, which allocates nothing.
  private final ArrayDeque<Operation> calls = new ArrayDeque<>(1);
  private final ArrayDeque<SelectionTable.Selected> choices = new ArrayDeque<>(1);
  private final ArrayDeque<Runnable> continuations = new ArrayDeque<>(1);

  private @Nullable SizeAgreement agreement;

  /** Returns whether no call is being checked. */
  boolean isFree() {
    return order.isFree();
  }

  /**
   * Starts a call once those before it have started, and it has passed the check if it needs it.
   *
   * @param next what runs in place of that start, whether or not the check passes
   */
  void enter(Operation operation, SelectionTable.Selected selected, @Nullable Runnable next) {
    continuations.addLast(next == null ? this : next);
    calls.addLast(operation);
    choices.addLast(selected);
    order.enter(this);
  }

  /** Returns whether every rank's result depends on every other rank. */
  static boolean reachesAll(Collective collective) {
    return !CollectiveTraits.mayBeShort(collective)
        && collective != Collective.REDUCE
        && collective != Collective.SCAN
        && collective != Collective.EXSCAN;
  }

  @Override
  public void run() {
    Operation operation = calls.getFirst();
    SelectionTable.Selected selected = choices.getFirst();
    if (!selected.needsCheck(operation)) {
      leave(/* passed= */ true);
    } else if (!selected.hasUncheckedSizes(operation)) {
      agree();
    } else {
      Operation empty = operation.pool().take();
      empty.route(operation.owner(), operation.channel(), selected.smallest());
      empty
          .collective()
          .describe(
              operation.collective().kind(),
              0,
              operation.collective().reducer(),
              operation.collective().unit());
      empty.address(operation.peer(), operation.tag());
      empty.collective().announce(sizeOf(operation));
      empty.listen(this);
      empty.setParent(operation);
      empty.start(operation.failure());
      empty.dispose();
    }
  }

  @Override
  public void finished(Operation empty) {
    Operation operation = calls.getFirst();
    Throwable failure = empty.failure();
    if (failure != null) {
      operation.fail(failure);
    }
    if (reachesAll(operation.collective().kind())) {
      endCheck();
    } else {
      agree();
    }
  }

  private void agree() {
    Operation operation = calls.getFirst();
    if (operation.failure() != null) {
      endCheck();
      return;
    }
    if (agreement == null) {
      agreement =
          new SizeAgreement(
              new Runnable() {
                @Override
                public void run() {
                  endCheck();
                }
              });
    }
    agreement.start(operation, sizeOf(operation));
  }

  private void endCheck() {
    boolean passed = calls.getFirst().failure() == null;
    if (passed) {
      calls.getFirst().collective().agree();
    }
    leave(passed);
  }

  private void leave(boolean passed) {
    Operation operation = calls.removeFirst();
    SelectionTable.Selected selected = choices.removeFirst();
    Runnable next = continuations.removeFirst();
    try {
      if (!equals(next)) {
        next.run();
      } else if (passed) {
        operation.continueWith(selected.unchecked());
      } else {
        operation.finish();
      }
    } finally {
      order.leave();
    }
  }

  /** Returns the call's size, or a positive hash of the sizes of blocks that all ranks know. */
  private static long sizeOf(Operation operation) {
    long size = operation.collective().selectionBytes();
    Operand blocks = operation.input().isVector() ? operation.input() : operation.output();
    for (int rank = 0; blocks.isVector() && rank < operation.channel().size(); rank++) {
      size = (((size ^ blocks.bytes(rank)) * 0x9e3779b97f4a7c15L) >>> 1) | 1;
    }
    return size;
  }
}
