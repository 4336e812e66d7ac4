package tutti.tests.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes groups made of each other. It follows their members only to give valid arguments. */
final class GroupScenarios {
  private GroupScenarios() {}

  static void write(Script s) {
    s.begin();
    List<List<Integer>> groups = new ArrayList<>(List.of(upTo(s.ranks)));
    for (int step = 0; step < 10; step++) {
      int from = s.between(0, step);
      boolean combines = groups.get(from).isEmpty() || (step > 1 && s.oneIn(2));
      groups.add(combines ? combine(s, groups, from) : select(s, groups.get(from), from));
      s.all("relate", step + 1, s.between(0, step + 1));
    }
  }

  private static List<Integer> upTo(int size) {
    return IntStream.range(0, size).boxed().toList();
  }

  private static List<Integer> combine(Script s, List<List<Integer>> groups, int from) {
    int with = s.between(0, groups.size() - 1);
    List<Integer> other = groups.get(with);
    Stream<Integer> members = groups.get(from).stream();
    int kind = s.between(0, 2);
    s.all(List.of("union", "intersection", "difference").get(kind), from, with);
    return kind == 0
        ? Stream.concat(members, other.stream()).distinct().toList()
        : members.filter(member -> other.contains(member) == (kind == 1)).toList();
  }

  private static List<Integer> select(Script s, List<Integer> old, int from) {
    List<Integer> named = new ArrayList<>();
    boolean byRanges = s.oneIn(2);
    List<Integer> arguments = byRanges ? ranges(s, old.size(), named) : named;
    if (!byRanges) {
      named.addAll(s.shuffled(upTo(old.size())).subList(0, s.between(0, old.size())));
    }
    boolean includes = s.oneIn(2);
    String verb = (byRanges ? "range" : "") + (includes ? "incl" : "excl");
    s.all(verb, from, arguments.stream().mapToInt(i -> i).toArray());
    Stream<Integer> kept =
        includes ? named.stream() : upTo(old.size()).stream().filter(i -> !named.contains(i));
    return kept.map(old::get).toList();
  }

  /** Returns triplets that name no rank twice, and adds the ranks to {@code named}. */
  private static List<Integer> ranges(Script s, int size, List<Integer> named) {
    List<Integer> triplets = new ArrayList<>();
    for (int attempt = 0; attempt < 3; attempt++) {
      int first = s.between(0, size - 1);
      int last = s.between(0, size - 1);
      int stride = s.between(1, 3) * (last < first || (last == first && s.oneIn(2)) ? -1 : 1);
      List<Integer> ranks =
          upTo((last - first) / stride + 1).stream().map(i -> first + i * stride).toList();
      if (ranks.stream().noneMatch(named::contains)) {
        named.addAll(ranks);
        triplets.addAll(List.of(first, last, stride));
      }
    }
    return triplets;
  }
}
