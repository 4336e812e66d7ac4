package tutti.tests.differential;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the two players left in their folders. */
record Comparison(Script script, Path tutti, Path peer) {
  /** Returns each scenario's first differing answer, with what led to it, and differing files. */
  List<String> differences() throws IOException {
    List<String> found = new ArrayList<>();
    for (int rank = 0; rank < script.ranks; rank++) {
      compareAnswers(rank, found);
    }
    for (String name : script.files.keySet()) {
      long at = Files.mismatch(tutti.resolve(name), peer.resolve(name));
      if (at >= 0) {
        found.add(name + " differs at byte " + at);
      }
    }
    return found;
  }

  private void compareAnswers(int rank, List<String> found) throws IOException {
    List<String> lines = script.lines.get(rank);
    List<String> ours = Files.readAllLines(tutti.resolve("answers." + rank));
    List<String> theirs = Files.readAllLines(peer.resolve("answers." + rank));
    if (ours.size() != lines.size() || theirs.size() != lines.size()) {
      found.add(
          "rank %d gave %d and %d answers to %d lines"
              .formatted(rank, ours.size(), theirs.size(), lines.size()));
      return;
    }
    StringBuilder story = new StringBuilder();
    boolean reported = false;
    for (int i = 0; i < lines.size(); i++) {
      if (lines.get(i).startsWith("scenario")) {
        story.setLength(0);
        reported = false;
      }
      story.append("\n  ").append(lines.get(i)).append(" ->").append(ours.get(i));
      if (!reported && !agree(lines.get(i), ours.get(i), theirs.get(i))) {
        found.add("on rank " + rank + story + "\n  but Open MPI says" + theirs.get(i));
        reported = true;
      }
    }
  }

  static boolean agree(String line, String ours, String theirs) {
    return ours.equals(theirs)
        || (line.startsWith("dims")
            && betterBalanced(new Line(line), numbers(ours), numbers(theirs)));
  }

  private static int[] numbers(String answer) {
    return Stream.of(answer.strip().split(" ", -1)).mapToInt(Integer::parseInt).toArray();
  }

  /**
   * The standard wants dimensions "as close to each other as possible". Open MPI deals out prime
   * factors greedily, and so makes 12 x 6 of 72 where 9 x 8 exists.
   */
  private static boolean betterBalanced(Line line, int[] ours, int[] theirs) {
    int nodes = line.next();
    int[] given = line.list();
    int[] free = IntStream.range(0, given.length).filter(d -> given[d] == 0).toArray();
    int[] a = IntStream.of(free).map(d -> ours[d]).toArray();
    int[] b = IntStream.of(free).map(d -> theirs[d]).toArray();
    return IntStream.of(ours).reduce(1, (x, y) -> x * y) == nodes
        && IntStream.range(0, given.length).allMatch(d -> given[d] == 0 || given[d] == ours[d])
        && IntStream.range(1, a.length).allMatch(i -> a[i - 1] >= a[i])
        && (spread(a) < spread(b) || (spread(a) == spread(b) && Arrays.compare(a, b) < 0));
  }

  private static int spread(int[] descending) {
    return descending[0] - descending[descending.length - 1];
  }
}
