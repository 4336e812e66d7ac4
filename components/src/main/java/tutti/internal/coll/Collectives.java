package tutti.internal.coll;

import tutti.spi.Collective;

/** Facts about the collectives that selection needs. */
public final class Collectives {
  private Collectives() {}

  /** Returns whether the collective takes an operation. */
  public static boolean reduces(Collective collective) {
    return switch (collective) {
      case REDUCE, ALLREDUCE, REDUCE_SCATTER, REDUCE_SCATTER_BLOCK, SCAN, EXSCAN -> true;
      default -> false;
    };
  }

  /** Returns whether every rank knows a size for the call. */
  public static boolean isSized(Collective collective) {
    return switch (collective) {
      case BARRIER, GATHERV, SCATTERV, ALLTOALLV, ALLTOALLW -> false;
      default -> true;
    };
  }
}
