package tutti.internal.file;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.op.Operation;
import tutti.spi.Collective;

/** What every rank of a file says at one point: whether it has failed, and some numbers. */
final class Poll {
  private final Crew crew;
  private final int width;
  private final long[] rows;

  Poll(Crew crew, int count) {
    this.crew = crew;
    width = count + 1;
    rows = new long[width * crew.size()];
  }

  /** Returns the allgather that fills this poll, ready to start. */
  Operation cast(@Nullable Throwable failure, long... values) {
    long[] row = Arrays.copyOf(values, width);
    if (failure instanceof Failure known) {
      // The classes below 1 are unchecked exceptions about one rank's own buffer.
      row[width - 1] = known.errorClass() > 0 ? known.errorClass() : ErrorClass.BUFFER;
    } else if (failure != null) {
      row[width - 1] = ErrorClass.OTHER;
    }
    return crew.exchange(Collective.ALLGATHER, row, rows);
  }

  long get(int rank, int column) {
    return rows[rank * width + column];
  }

  /** Returns the error for the lowest rank that has failed, if any has. */
  @Nullable Failure failure() {
    for (int rank = 0; rank < crew.size(); rank++) {
      if (get(rank, width - 1) != 0) {
        return crew.failureOf(rank, (int) get(rank, width - 1));
      }
    }
    return null;
  }

  /** Fails, and so on all ranks, unless they have all given the same number. */
  void requireSame(int column, String what) {
    for (int rank = 1; rank < crew.size(); rank++) {
      if (get(rank, column) != get(0, column)) {
        throw new Failure(
            ErrorClass.NOT_SAME,
            (what + " is " + get(0, column) + " on rank 0 but " + get(rank, column))
                + (" on rank " + rank + "; pass the same on every rank"));
      }
    }
  }
}
