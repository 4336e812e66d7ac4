package tutti.internal.gpu.team;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tutti.internal.Failure;
import tutti.internal.coll.SelectionTable;
import tutti.spi.Parameters;

/**
 * Lets ranks agree on each step of setting one path up. The lowest rank that refuses says why, and
 * a process warns only of the path's first failure.
 */
public final class PathAgreement {
  private static final long NO = 0;
  private static final long YES = 1;
  private static final long FAILED = 2;

  private final String path;
  private final boolean verbose;
  private boolean warned;

  public PathAgreement(String path, Parameters parameters) {
    this.path = path;
    verbose = parameters.get(SelectionTable.VERBOSE);
  }

  /**
   * Finds out whether all ranks can go on, and exchanges some words.
   *
   * @param refusal a reason to refuse that only {@code coll_verbose} prints
   * @param failure a reason to refuse that the user is warned of
   * @param words equally many on every rank
   * @param next gets each rank's words, or null if any rank refused
   */
  public void agree(
      GpuTeam team,
      @Nullable String refusal,
      @Nullable Throwable failure,
      long[] words,
      Consumer<long @Nullable [][]> next) {
    long[] own = new long[1 + words.length];
    own[0] = failure != null ? FAILED : refusal == null ? YES : NO;
    System.arraycopy(words, 0, own, 1, words.length);
    team.allgather(
        own,
        all -> {
          long[][] byRank = new long[team.layout().size()][words.length];
          int lowest = -1;
          long worst = YES;
          for (int rank = 0; rank < byRank.length; rank++) {
            long answer = all[rank * own.length];
            if (answer != YES && (worst == YES || answer > worst)) {
              worst = answer;
              lowest = rank;
            }
            System.arraycopy(all, rank * own.length + 1, byRank[rank], 0, words.length);
          }
          boolean reports = lowest == team.layout().rank();
          if (reports && worst == FAILED && !warned) {
            print(
                "warning: gpu", team, failure instanceof Failure ? failure.getMessage() : failure);
          } else if (reports && worst == NO && verbose) {
            print("gpu:", team, refusal);
          }
          warned |= worst == FAILED;
          next.accept(worst == YES ? byRank : null);
        });
  }

  private void print(String prefix, GpuTeam team, @Nullable Object reason) {
    System.err.println(
        "tutti: %s path %s is off in a communicator with rank %s: %s"
            .formatted(prefix, path, team.layout().processes()[team.layout().rank()], reason));
  }
}
