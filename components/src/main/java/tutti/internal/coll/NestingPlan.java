package tutti.internal.coll;

import tutti.spi.Collective;
import tutti.spi.Plan;

/**
 * A plan with one more kind of step: a whole collective among some of the ranks. Like a send, it
 * only starts, and the round's end waits for it. The calls before {@link #nest} give its operands,
 * shaped as {@link tutti.spi.Call} describes.
 *
 * <p>The ranks of a subteam nest the same collectives on it in the same order. Nested collectives
 * that send messages share the plan's tag, so two in one round must not join the same two ranks.
 */
public interface NestingPlan extends Plan {
  /** Gives the input: consecutive blocks of one size. */
  void reads(long from, long blockBytes, int blocks);

  /** Gives the output: consecutive blocks of one size. */
  void writes(long to, long blockBytes, int blocks);

  /** Gives the message of a broadcast at its root. */
  void shares(long from, long bytes);

  /** Gives the input's block for the subteam's next rank. All lie in one area. */
  void readsBlock(long from, long bytes);

  /** Gives the output's block for the subteam's next rank. All lie in one area. */
  void writesBlock(long to, long bytes);

  /**
   * Starts the collective, with the plan's own operation if it reduces.
   *
   * @param root a rank of the subteam
   * @param bytes see {@link tutti.spi.Call#bytes}
   */
  void nest(Subteam team, Collective collective, int root, long bytes);
}
