package tutti.tests.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * How far each rank got through its {@link Cases}. Ranks keep it in unbuffered files in the job's
 * folder, so it names the case even after a crash or a hang.
 */
public final class CaseLog {
  private static final String PREFIX = "cases-of-rank-";
  private static final String STARTED = "started ";
  private static final String FAILED = "failed";
  private static final String FINISHED = "finished";

  /** The last case that a rank started, and what it wrote afterwards. */
  private record Position(int index, String name, List<String> rest) {
    boolean is(String state) {
      return !rest.isEmpty() && rest.get(0).equals(state);
    }
  }

  private final Map<Integer, Position> ranks = new TreeMap<>();

  private CaseLog() {}

  static CaseLog read(Path folder) throws IOException {
    CaseLog log = new CaseLog();
    try (var files = Files.newDirectoryStream(folder, PREFIX + "*")) {
      for (Path file : files) {
        Position last = new Position(-1, "", new ArrayList<>());
        for (String line : Files.readAllLines(file)) {
          if (line.startsWith(STARTED) && !last.is(FAILED)) {
            String[] words = line.split(" ", 3);
            last = new Position(Integer.parseInt(words[1]), words[2], new ArrayList<>());
          } else {
            last.rest.add(line);
          }
        }
        log.ranks.put(
            Integer.parseInt(file.getFileName().toString().substring(PREFIX.length())), last);
      }
    }
    return log;
  }

  /** Returns the index of the case in which the job ended, or -1 if it ended outside them. */
  int unfinished() {
    return ranks.values().stream()
        .filter(position -> anyFailed() ? position.is(FAILED) : !position.is(FINISHED))
        .mapToInt(Position::index)
        .min()
        .orElse(-1);
  }

  private boolean anyFailed() {
    return ranks.values().stream().anyMatch(position -> position.is(FAILED));
  }

  /** Tells whether that many ranks ran at least one case and reached the end. */
  boolean finishedOn(int count) {
    return ranks.values().stream().filter(p -> p.index >= 0 && p.is(FINISHED)).count() == count;
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    ranks.forEach(
        (rank, at) -> {
          if (at.is(FAILED)) {
            text.append("case " + at.name + " failed on rank " + rank)
                .append(" (replay it alone with -D" + Cases.ONLY + "='" + at.name + "')\n")
                .append(String.join("\n", at.rest.subList(1, at.rest.size())))
                .append('\n');
          } else if (!anyFailed() && !at.is(FINISHED)) {
            text.append("rank " + rank + " ended in case " + at.name + "\n");
          }
        });
    return text.toString();
  }

  /** One rank's side of the log. */
  static final class Writer implements AutoCloseable {
    private final OutputStream file;

    Writer(int rank) throws IOException {
      file = Files.newOutputStream(Path.of(PREFIX + rank));
    }

    void started(int index, String name) throws IOException {
      write(STARTED + index + " " + name);
    }

    void failed(Throwable cause) throws IOException {
      StringWriter trace = new StringWriter();
      cause.printStackTrace(new PrintWriter(trace));
      write(FAILED + "\n" + trace);
    }

    void finished() throws IOException {
      write(FINISHED);
    }

    private void write(String line) throws IOException {
      file.write((line + "\n").getBytes(UTF_8));
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
