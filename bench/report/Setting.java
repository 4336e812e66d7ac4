package report;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import report.Sample.Role;

/** Each contender's best times in one row of bench/settings.conf. */
final class Setting {
  static final String PROGRAMS = "programs";
  static final String PING_PONG = "pingpong";
  static final String TWO_RANKS = "2-ranks";
  static final String FOUR_RANKS = "4-ranks";
  static final String TWO_HOSTS = "2-hosts";
  static final String LARGE = "large";
  static final String SWEEP = "sweep";
  static final String REWRITE = "rewrite";
  static final String PATTERNS = "patterns";
  static final String TYPED = "typed";
  static final String DIALECTS = "dialects";
  static final String START_UP = "start-up";

  /** The ratio from which a cell counts as level with the peers. */
  static final double PAR = 0.9;

  static final Cell LINE = new Cell("line", 64);

  private static final Map<String, String> TITLES =
      Map.of(
          PROGRAMS, "Whole programs, 2 ranks",
          PING_PONG, "Ping-pong after a short warm-up",
          TWO_RANKS, "2 ranks",
          FOUR_RANKS, "4 ranks on 2 cores",
          TWO_HOSTS, "2 hosts of 2 ranks, over TCP",
          LARGE, "Large allreduce, 2 ranks",
          SWEEP, "Sizes between the cells, 2 ranks",
          REWRITE, "Send buffer rewritten before each call, 2 ranks",
          PATTERNS, "Windows, halos, columns and files, 2 ranks",
          START_UP, "Start-up, 2 ranks");
  private static final Set<String> TWO_BLOCKS = Set.of("allgather", "alltoall");

  /** How some cells compare with the peers, and which of them has the lowest ratio. */
  record Summary(double mean, long atPar, int cells, Cell worst, double worstRatio) {
    String share() {
      return "%d of %d (%d%%)".formatted(atPar, cells, 100 * atPar / cells);
    }
  }

  /** Two neighbouring sizes, and by what factor their times are further apart than they explain. */
  record Cliff(Cell below, Cell above, double factor) {
    String place() {
      return below + " to " + above.size();
    }
  }

  final String name;
  private final Map<String, Role> roles = new LinkedHashMap<>();
  private final Map<Cell, List<Sample>> times = new LinkedHashMap<>();
  private final Map<Cell, Double> limits = new LinkedHashMap<>();
  private final Map<String, Long> memory = new LinkedHashMap<>();
  private final double shortestLine;
  private int rounds;

  /** Takes the shortest cache-line transfer that any launch of the comparison has met. */
  Setting(String name, double shortestLine) {
    this.name = name;
    this.shortestLine = shortestLine;
  }

  void add(Sample sample) {
    rounds = Math.max(rounds, sample.round());
    if (sample.role() == Role.LIMIT) {
      limits.merge(sample.cell(), sample.micros(), Math::min);
    } else if (sample.isMemory()) {
      memory.merge(sample.contender(), sample.cell().bytes(), Math::max);
    } else {
      roles.put(sample.contender(), sample.role());
      times.computeIfAbsent(sample.cell(), cell -> new ArrayList<>()).add(sample);
    }
  }

  String title() {
    return TITLES.getOrDefault(name, name);
  }

  int rounds() {
    return rounds;
  }

  List<Cell> cells() {
    return List.copyOf(times.keySet());
  }

  List<Cell> cells(Predicate<Cell> filter) {
    return times.keySet().stream().filter(filter).toList();
  }

  List<String> contenders() {
    return List.copyOf(roles.keySet());
  }

  List<String> contenders(Role role) {
    return roles.keySet().stream().filter(who -> roles.get(who) == role).toList();
  }

  /** Returns Tutti's contenders, or none if there is no peer to set them against. */
  List<String> rated() {
    return roles.containsValue(Role.PEER) ? contenders(Role.TUTTI) : List.of();
  }

  /** Returns the most extra memory that each contender's ranks took in any round, if measured. */
  Map<String, Long> memory() {
    return memory;
  }

  /** Returns the probe's best times, if it ran. */
  Map<Cell, Double> limits() {
    return limits;
  }

  /** Returns the distance between the cores in the launches whose times count. */
  Distance distance(Cell cell) {
    return Distance.commonTo(times.get(cell), shortestLine);
  }

  double best(Cell cell, String contender) {
    Double micros = distance(cell).bestOf(times.get(cell), shortestLine).get(contender);
    if (micros == null) {
      throw new IllegalArgumentException(contender + " has no time for " + cell + " in " + name);
    }
    return micros;
  }

  /** Returns the fastest peer's time over the contender's. */
  double ratio(Cell cell, String contender) {
    return ratio(cell, contender, contenders(Role.PEER));
  }

  private double ratio(Cell cell, String contender, List<String> peers) {
    return best(cell, fastest(cell, peers)) / best(cell, contender);
  }

  String fastest(Cell cell, List<String> contenders) {
    return Collections.min(contenders, Comparator.comparing(who -> best(cell, who)));
  }

  /** Returns the time of one line transfer and of copying what a rank of two receives. */
  double limit(Cell cell) {
    double copy = cell.bytes() == 0 ? 0 : limits.get(new Cell("copy", cell.bytes()));
    return limits.get(LINE) + copy * (TWO_BLOCKS.contains(cell.operation()) ? 2 : 1);
  }

  /** Tells whether a cell counts in the setting's summary: a collective, except in ping-pong's. */
  boolean counts(Cell cell) {
    return cell.isCollective() != name.equals(PING_PONG);
  }

  /** Sums up the cells that count against the fastest peer in each. */
  Optional<Summary> summary(String contender) {
    return summary(contender, this::counts);
  }

  Optional<Summary> summary(String contender, Predicate<Cell> filter) {
    return summary(contender, filter, contenders(Role.PEER));
  }

  /** Is empty if no such cell ran, or not all of the peers. */
  Optional<Summary> summary(String contender, Predicate<Cell> filter, List<String> peers) {
    List<Cell> cells = cells(filter);
    if (cells.isEmpty() || peers.isEmpty() || !roles.keySet().containsAll(peers)) {
      return Optional.empty();
    }
    List<Double> ratios = cells.stream().map(cell -> ratio(cell, contender, peers)).toList();
    double mean = Math.exp(ratios.stream().mapToDouble(Math::log).sum() / ratios.size());
    long atPar = ratios.stream().filter(ratio -> ratio >= PAR).count();
    double lowest = Collections.min(ratios);
    Cell worst = cells.get(ratios.indexOf(lowest));
    return Optional.of(new Summary(mean, atPar, ratios.size(), worst, lowest));
  }

  /**
   * Returns the steepest step between neighbouring sizes. Time may stay level or grow in proportion
   * to size; it is a cliff if it grows faster, or if the smaller message is the slower.
   */
  Optional<Cliff> worstCliff(String contender, Predicate<Cell> filter) {
    List<Cell> cells = new ArrayList<>(cells(filter));
    cells.sort(Comparator.comparing(Cell::operation).thenComparing(Cell::bytes));
    List<Cliff> steps = new ArrayList<>();
    for (int i = 1; i < cells.size(); i++) {
      Cell below = cells.get(i - 1);
      Cell above = cells.get(i);
      if (below.operation().equals(above.operation())) {
        double growth = best(above, contender) / best(below, contender);
        double excess = Math.max(growth * below.bytes() / above.bytes(), 1 / growth);
        steps.add(new Cliff(below, above, Math.max(1, excess)));
      }
    }
    return steps.stream().max(Comparator.comparing(Cliff::factor));
  }
}
