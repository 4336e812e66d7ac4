package tutti.internal.hcoll.sim;

import java.util.List;

/** A step of a recorded plan. Ranks are those of the whole communicator. */
sealed interface Step {
  Step END_ROUND = new EndRound();

  record EndRound() implements Step {}

  record Transfer(boolean isSend, int peer, Range range) implements Step {}

  record Copy(long from, long to, long bytes) implements Step {}

  record Reduce(long left, long right, long to, long bytes) implements Step {}

  /** A nested collective between hosts, as coll-base's plan for it. */
  record BetweenHosts(List<Step> plan, Operands call) implements Step {}

  /** A nested collective in shared memory. */
  record OnHost(Cluster.Group group, Operands call) implements Step {}
}
