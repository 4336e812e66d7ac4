package tutti.internal.gpu;

import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.op.Operation;
import tutti.internal.reduce.Kernel;

/**
 * What a rank tells the others of a call: where its memory lies, and which call it is. A path
 * trusts that all ranks make the same one.
 */
final class Ballot {
  enum Result {
    ALL_ON_DEVICES,
    SOME_ON_DEVICES,
    ON_THE_HOST,
    MISMATCH
  }

  private static final int WORDS = 3;
  private static final long STAGED = 0;
  private static final long EMPTY = 1;
  private static final long ON_DEVICE = 2;

  private Ballot() {}

  /** Returns whether a path can use this rank's operands where they lie. */
  static boolean isReady(Operation operation) {
    return operation.input().isDeviceReady() && operation.output().isDeviceReady();
  }

  static long[] of(Operation operation) {
    boolean empty = operation.input().bytes() == 0 && operation.output().bytes() == 0;
    long memory =
        !isReady(operation) || operation.failure() != null ? STAGED : empty ? EMPTY : ON_DEVICE;
    return new long[] {memory, operation.selectionBytes(), kindOf(operation)};
  }

  @SuppressWarnings("EnumOrdinal") // Every rank runs the same version.
  private static long kindOf(Operation operation) {
    long kind = (long) operation.collective().ordinal() << 32 | operation.peer();
    return operation.reducer() instanceof Kernel kernel
        ? kind | (long) kernel.operator().ordinal() << 40 | (long) kernel.element().ordinal() << 48
        : kind;
  }

  /** Counts all ranks' ballots, and fails the operation if their calls differ. */
  static Result count(long[] ballots, Operation operation) {
    boolean some = false;
    boolean all = true;
    for (int at = 0; at < ballots.length; at += WORDS) {
      some |= ballots[at] == ON_DEVICE;
      all &= ballots[at] != STAGED;
      long bytes = ballots[at + 1];
      if (bytes != operation.selectionBytes() || ballots[at + 2] != kindOf(operation)) {
        operation.fail(
            new Failure(
                ErrorClass.TRUNCATE,
                "this rank's "
                    + operation.collective()
                    + " of "
                    + operation.selectionBytes()
                    + " bytes does not match the call of rank "
                    + at / WORDS
                    + ", of "
                    + bytes
                    + "; make the same collectives in the same order, with matching counts, roots, types and operations"));
        return Result.MISMATCH;
      }
    }
    return !some ? Result.ON_THE_HOST : all ? Result.ALL_ON_DEVICES : Result.SOME_ON_DEVICES;
  }
}
