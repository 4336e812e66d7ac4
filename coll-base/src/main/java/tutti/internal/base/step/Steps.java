package tutti.internal.base.step;

import tutti.spi.Call;
import tutti.spi.Plan;

/**
 * Steps that leave out what would do nothing. Both ends of a message know its size, so they agree
 * on leaving out an empty one.
 *
 * <p>{@link #prepend} and {@link #combine} receive an operand, end the round and combine the
 * operand with {@code mine}. It lands straight in {@code result}, unless that is where {@code mine}
 * lies: only then is {@code spare} touched.
 */
public final class Steps {
  /** The position of scratch that is not needed, and must not be touched. */
  public static final long NOWHERE = -1;

  private Steps() {}

  public static void send(Plan plan, int peer, long from, long bytes) {
    if (bytes > 0) {
      plan.send(peer, from, bytes);
    }
  }

  public static void receive(Plan plan, int peer, long to, long bytes) {
    if (bytes > 0) {
      plan.receive(peer, to, bytes);
    }
  }

  public static void copy(Plan plan, long from, long to, long bytes) {
    if (bytes > 0 && from != to) {
      plan.copy(from, to, bytes);
    }
  }

  public static void reduce(Plan plan, long left, long right, long to, long bytes) {
    if (bytes > 0) {
      plan.reduce(left, right, to, bytes);
    }
  }

  /** Returns scratch if it is needed, and otherwise {@link #NOWHERE}. */
  public static long scratchIf(boolean needed, Plan plan, long bytes) {
    return needed && bytes > 0 ? plan.scratch(bytes) : NOWHERE;
  }

  /** Tells whether a reduction's input is its output, on a rank that has an output. */
  public static boolean inPlace(Call call) {
    return call.input() == call.output();
  }

  /** Computes {@code result = theirs op mine}. */
  public static void prepend(Plan plan, int peer, long mine, long result, long bytes, long spare) {
    long theirs = await(plan, peer, mine == result ? spare : result, bytes);
    reduce(plan, theirs, mine, result, bytes);
  }

  /** Combines a peer's operand with this rank's, the lower rank's on the left. */
  public static void combine(
      Plan plan, int rank, int peer, long mine, long result, long bytes, long spare) {
    long theirs = await(plan, peer, mine == result ? spare : result, bytes);
    reduce(plan, rank < peer ? mine : theirs, rank < peer ? theirs : mine, result, bytes);
  }

  /** Receives a message, ends the round and returns the message's position. */
  public static long await(Plan plan, int peer, long to, long bytes) {
    receive(plan, peer, to, bytes);
    plan.endRound();
    return to;
  }
}
