package tutti.tests.launch;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import tutti.spi.Collective;

/** The rows of all the tables that a job printed under {@code coll_verbose}, in order. */
public final class Selection {
  /** A range of sizes and a class of operations, and what serves it. */
  public record Row(String bytes, String ops, String module, String algorithm) {}

  private final String stderr;

  public Selection(Result result) {
    this(result.stderr());
  }

  private Selection(String stderr) {
    this.stderr = stderr;
  }

  /** Returns the table of COMM_WORLD alone. */
  public static Selection ofWorld(Result result) {
    return new Selection(
        result
            .stderr()
            .lines()
            .dropWhile(line -> !line.startsWith("tutti: collectives of MPI_COMM_WORLD "))
            .skip(1)
            .takeWhile(line -> line.startsWith(" "))
            .collect(Collectors.joining("\n")));
  }

  public List<Row> rows(Collective collective) {
    return stderr
        .lines()
        .map(line -> line.strip().split(" {2,}", -1))
        .filter(cells -> cells.length == 5 && cells[0].equals(collective.toString()))
        .map(cells -> new Row(cells[1], cells[2], cells[3], cells[4]))
        .toList();
  }

  /** Returns the modules that serve any call of a collective on any communicator. */
  public Set<String> modules(Collective collective) {
    return rows(collective).stream().map(Row::module).collect(Collectors.toSet());
  }
}
