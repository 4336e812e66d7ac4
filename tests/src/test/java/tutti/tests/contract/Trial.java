package tutti.tests.contract;

import java.util.List;
import tutti.spi.Collective;

/**
 * What a case fixes about one collective call. The dice choose the rest.
 *
 * @param operator null unless the collective reduces
 * @param elements the scalars in a block, or their rough mean where blocks differ
 */
record Trial(
    Collective collective,
    Form form,
    boolean inPlace,
    Scalar scalar,
    Operator operator,
    int elements) {

  /** Returns the name of the collective's blocking method. */
  String method() {
    return switch (collective) {
      case BARRIER, BCAST, REDUCE, GATHER, GATHERV, SCATTER, SCATTERV, SCAN ->
          collective.toString();
      case ALLREDUCE -> "allReduce";
      case ALLGATHER -> "allGather";
      case ALLGATHERV -> "allGatherv";
      case ALLTOALL -> "allToAll";
      case ALLTOALLV -> "allToAllv";
      case ALLTOALLW -> "allToAllw";
      case REDUCE_SCATTER -> "reduceScatter";
      case REDUCE_SCATTER_BLOCK -> "reduceScatterBlock";
      case EXSCAN -> "exScan";
    };
  }

  static boolean reduces(Collective collective) {
    return switch (collective) {
      case REDUCE, ALLREDUCE, REDUCE_SCATTER, REDUCE_SCATTER_BLOCK, SCAN, EXSCAN -> true;
      default -> false;
    };
  }

  /** Returns the values of {@link #inPlace} that the API offers for a collective. */
  static List<Boolean> placements(Collective collective) {
    return switch (collective) {
      case BARRIER, BCAST -> List.of(true);
      case ALLTOALL, ALLTOALLV, ALLTOALLW -> List.of(false);
      default -> List.of(false, true);
    };
  }

  /** Tells whether some buffer of the collective holds a block for each rank. */
  static boolean hasBlockPerRank(Collective collective) {
    return switch (collective) {
      case BARRIER, BCAST, REDUCE, ALLREDUCE, SCAN, EXSCAN -> false;
      default -> true;
    };
  }

  boolean blocksDiffer() {
    return switch (collective) {
      case GATHERV, SCATTERV, ALLGATHERV, ALLTOALLV, ALLTOALLW, REDUCE_SCATTER -> true;
      default -> false;
    };
  }

  boolean hasRoot() {
    return switch (collective) {
      case BCAST, REDUCE, GATHER, GATHERV, SCATTER, SCATTERV -> true;
      default -> false;
    };
  }

  @Override
  public String toString() {
    return (collective + "/" + form + (inPlace ? "/in-place/" : "/apart/"))
        + (scalar + (operator == null ? "" : "/" + operator) + "/" + elements + "/");
  }
}
