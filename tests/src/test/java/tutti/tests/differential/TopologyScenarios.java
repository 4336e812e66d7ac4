package tutti.tests.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Writes grids and graphs, with ranks left out, loops and repeated edges. */
final class TopologyScenarios {
  private record Edge(int from, int to, int weight) {}

  private TopologyScenarios() {}

  static void write(Script s) {
    s.begin();
    for (int i = 0; i < 10; i++) {
      dims(s);
    }
    cart(s);
    graph(s);
    adjacent(s);
    distributed(s);
  }

  private static void dims(Script s) {
    int[] dims = s.list(s.between(1, 5), () -> s.oneIn(4) ? s.between(1, 4) : 0);
    int fixed = IntStream.of(dims).filter(d -> d > 0).reduce(1, (a, b) -> a * b);
    boolean free = IntStream.of(dims).anyMatch(d -> d == 0);
    s.all("dims", fixed * (free ? s.between(1, 40) * s.between(1, 24) : 1), dims);
  }

  private static void cart(Script s) {
    int[] dims = new int[s.between(1, 3)];
    int room = s.ranks;
    for (int d = 0; d < dims.length; d++) {
      dims[d] = s.between(1, d + 1 < dims.length ? Math.min(room, 3) : room);
      room /= dims[d];
    }
    int[] periods = s.list(dims.length, () -> s.between(0, 1));
    s.all(
        "cart", dims, periods, s.list(dims.length, () -> s.between(0, 1)), s.between(-7, 7), true);
  }

  private static List<Edge> edges(Script s, int nodes) {
    List<Edge> edges = new ArrayList<>();
    for (int i = s.between(0, 2 * nodes); i > 0; i--) {
      edges.add(new Edge(s.between(0, nodes - 1), s.between(0, nodes - 1), s.between(0, 99)));
    }
    return edges;
  }

  private static int[] pick(List<Edge> edges, Predicate<Edge> which, ToIntFunction<Edge> what) {
    return edges.stream().filter(which).mapToInt(what).toArray();
  }

  /** Neighbourhood collectives need every edge of such a graph in both directions. */
  private static void graph(Script s) {
    int nodes = s.between(1, s.ranks);
    List<Edge> both = new ArrayList<>();
    edges(s, nodes).forEach(e -> both.addAll(List.of(e, new Edge(e.to(), e.from(), 0))));
    List<Edge> edges = s.shuffled(both);
    int[] index =
        IntStream.range(0, nodes)
            .map(n -> pick(edges, e -> e.from() <= n, Edge::to).length)
            .toArray();
    int[] targets =
        IntStream.range(0, nodes)
            .flatMap(n -> IntStream.of(pick(edges, e -> e.from() == n, Edge::to)))
            .toArray();
    s.all("graph", index, targets);
  }

  private static void adjacent(Script s) {
    List<Edge> edges = edges(s, s.ranks);
    boolean weighted = s.oneIn(2);
    for (int rank : IntStream.range(0, s.ranks).toArray()) {
      Predicate<Edge> in = e -> e.to() == rank;
      Predicate<Edge> out = e -> e.from() == rank;
      s.on(
          rank,
          "adjacent",
          weighted,
          pick(edges, in, Edge::from),
          pick(edges, in, Edge::weight),
          pick(edges, out, Edge::to),
          pick(edges, out, Edge::weight));
    }
  }

  /** Any rank may name any edge. */
  private static void distributed(Script s) {
    boolean weighted = s.oneIn(2);
    for (int rank = 0; rank < s.ranks; rank++) {
      int[] sources = s.list(s.between(0, 3), () -> s.between(0, s.ranks - 1));
      int[] degrees = s.list(sources.length, () -> s.between(0, 3));
      int total = IntStream.of(degrees).sum();
      int[] targets = s.list(total, () -> s.between(0, s.ranks - 1));
      s.on(
          rank,
          "distributed",
          weighted,
          sources,
          degrees,
          targets,
          s.list(total, () -> s.between(0, 99)));
    }
  }
}
