package report;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import report.Targets.Target;

/** The report as Markdown whose columns also line up in a terminal. */
final class Table {
  private static final String KEY =
      """
      Times are microseconds a call (half a round trip for pingpong and column), from the best round.
      Where a cache line took over 2.5 times its shortest time between the cores, they count as far
      apart. A cell compares near launches if every contender has one, else far ones, else any.
      A ratio is the fastest C time over Tutti's: above 1, Tutti is faster. The limit is one
      cache-line transfer plus one core's copy of the bytes that a rank receives; "over limit" is
      Tutti's time over it, and can fall below 1 where both cores share the work. A cliff is the
      factor by which time grows faster than size, or falls, from one size to the next.
      A program's times are microseconds a step: "whole run" counts from its first step in a new
      process, and "warm" over further steps that follow.
      """;

  private final StringBuilder text = new StringBuilder();

  private Table() {}

  static String of(List<String> notes, List<Setting> settings, List<Target> targets) {
    Table table = new Table();
    table.text.append(String.join("\n", notes)).append("\n\n").append(KEY);
    for (Setting setting : settings) {
      table.text.append("\n## %s (best of %d)\n".formatted(setting.title(), setting.rounds()));
      table.distances(setting);
      table.setting(setting);
    }
    table.text.append("\n## Targets\n");
    table.targets(targets);
    return table.text.toString();
  }

  private void distances(Setting setting) {
    long far = setting.cells(cell -> setting.distance(cell) == Distance.FAR).size();
    long any = setting.cells(cell -> setting.distance(cell) == Distance.ANY).size();
    if (far + any > 0) {
      text.append(
          "\nOf %d cells, %d compare far launches, and %d any.\n"
              .formatted(setting.cells().size(), far, any));
    }
  }

  private void setting(Setting setting) {
    if (setting.name.equals(Setting.PROGRAMS)) {
      programs(setting);
      programSummaries(setting);
    } else if (setting.name.equals(Setting.SWEEP)) {
      cliffs(setting);
    } else if (setting.name.equals(Setting.START_UP)) {
      Cell launch = setting.cells().get(0);
      List<List<String>> rows = rows("job", "milliseconds");
      for (String who : setting.contenders()) {
        rows.add(List.of(who, "%.0f".formatted(setting.best(launch, who) / 1e3)));
      }
      align(rows, 1);
    } else if (List.of(Setting.PATTERNS, Setting.TYPED, Setting.DIALECTS).contains(setting.name)) {
      cells(setting);
    } else {
      cells(setting);
      summaries(setting);
      memory(setting);
      limits(setting);
    }
  }

  private void programs(Setting setting) {
    List<String> tutti = setting.contenders(Sample.Role.TUTTI);
    List<String> peers = setting.contenders(Sample.Role.PEER);
    List<List<String>> rows = rows("program", "size");
    for (Phase phase : Phase.values()) {
      tutti.forEach(who -> rows.get(0).add(who + ", " + phase.label));
      if (!peers.isEmpty()) {
        rows.get(0).addAll(List.of("fastest C", "library"));
      }
      setting.rated().forEach(who -> rows.get(0).add(phase.label + " ratio"));
    }
    for (Cell program : Phase.programs(setting)) {
      List<String> row = new ArrayList<>(List.of(program.operation(), program.size()));
      for (Phase phase : Phase.values()) {
        Cell cell = phase.cell(program);
        tutti.forEach(who -> row.add("%.2f".formatted(setting.best(cell, who))));
        if (!peers.isEmpty()) {
          String fastest = setting.fastest(cell, peers);
          row.addAll(List.of("%.2f".formatted(setting.best(cell, fastest)), fastest));
        }
        setting.rated().forEach(who -> row.add("%.2fx".formatted(setting.ratio(cell, who))));
      }
      rows.add(row);
    }
    align(rows, 1);
  }

  /** Writes each program's geometric means over its sizes, and then those of all programs. */
  private void programSummaries(Setting setting) {
    List<Cell> programs = Phase.programs(setting);
    for (String who : setting.rated()) {
      List<List<String>> rows = rows("geometric mean");
      for (Phase phase : Phase.values()) {
        rows.get(0).addAll(List.of(phase.label, "the worst"));
      }
      for (String name : programs.stream().map(Cell::operation).distinct().toList()) {
        rows.add(programSummary(setting, who, name, cell -> cell.operation().equals(name)));
      }
      rows.add(programSummary(setting, who, "all programs", cell -> true));
      align(rows, 1);
    }
  }

  private static List<String> programSummary(
      Setting setting, String who, String label, Predicate<Cell> programs) {
    List<String> row = new ArrayList<>(List.of(label));
    for (Phase phase : Phase.values()) {
      Predicate<Cell> cells = cell -> phase.includes(cell) && programs.test(phase.program(cell));
      Setting.Summary s = setting.summary(who, cells).orElseThrow();
      row.add("%.2fx".formatted(s.mean()));
      row.add("%s: %.2fx".formatted(phase.program(s.worst()), s.worstRatio()));
    }
    return row;
  }

  private void cells(Setting setting) {
    List<List<String>> rows = rows("operation", "block");
    rows.get(0).addAll(setting.contenders());
    setting.rated().forEach(who -> rows.get(0).add(kind(who) + " ratio"));
    List<String> tutti = setting.contenders(Sample.Role.TUTTI);
    if (!setting.limits().isEmpty()) {
      rows.get(0).add("limit");
      tutti.forEach(who -> rows.get(0).add(kind(who) + " over limit"));
    }
    for (Cell cell : setting.cells()) {
      List<String> row = new ArrayList<>(List.of(cell.operation(), cell.size()));
      setting.contenders().forEach(who -> row.add("%.2f".formatted(setting.best(cell, who))));
      setting.rated().forEach(who -> row.add("%.2fx".formatted(setting.ratio(cell, who))));
      if (!setting.limits().isEmpty()) {
        double limit = setting.limit(cell);
        row.add("%.2f".formatted(limit));
        tutti.forEach(who -> row.add("%.1fx".formatted(setting.best(cell, who) / limit)));
      }
      rows.add(row);
    }
    align(rows, 1);
  }

  private static String kind(String contender) {
    return contender.replace("tutti-", "");
  }

  private void summaries(Setting setting) {
    String cells = setting.name.equals(Setting.PING_PONG) ? "ping-pong" : "collectives";
    List<List<String>> rows =
        rows(cells, "geometric mean", "at " + Setting.PAR + "x or better", "the worst");
    for (String who : setting.rated()) {
      for (Setting.Summary s : setting.summary(who).stream().toList()) {
        String worst = "%s: %.2fx".formatted(s.worst(), s.worstRatio());
        rows.add(List.of(who, "%.2fx".formatted(s.mean()), s.share(), worst));
      }
    }
    align(rows, 1);
  }

  private void memory(Setting setting) {
    List<List<String>> rows = rows("contender", "extra MiB a rank");
    List<Cell> cells = setting.cells(cell -> cell.bytes() > 0);
    cells.forEach(cell -> rows.get(0).add("ns a byte, " + cell));
    for (var entry : setting.memory().entrySet()) {
      String who = entry.getKey();
      List<String> row = new ArrayList<>(List.of(who, "%.1f".formatted(entry.getValue() / 0x1p20)));
      cells.forEach(c -> row.add("%.3f".formatted(1e3 * setting.best(c, who) / c.bytes())));
      rows.add(row);
    }
    align(rows, 1);
  }

  private void limits(Setting setting) {
    List<List<String>> rows = rows("the machine", "microseconds", "GB/s");
    for (var entry : setting.limits().entrySet()) {
      Cell cell = entry.getKey();
      rows.add(
          List.of(
              cell.equals(Setting.LINE) ? "cache-line transfer" : cell.toString(),
              "%.3f".formatted(entry.getValue()),
              "%.1f".formatted(cell.bytes() / entry.getValue() / 1e3)));
    }
    align(rows, 1);
  }

  private void cliffs(Setting setting) {
    List<List<String>> rows = rows("worst cliff", "contender", "before", "after", "factor");
    for (String operation : setting.cells().stream().map(Cell::operation).distinct().toList()) {
      Predicate<Cell> own = cell -> cell.operation().equals(operation);
      for (String who : setting.contenders()) {
        for (Setting.Cliff cliff : setting.worstCliff(who, own).stream().toList()) {
          rows.add(
              List.of(
                  cliff.place(),
                  who,
                  "%.2f".formatted(setting.best(cliff.below(), who)),
                  "%.2f".formatted(setting.best(cliff.above(), who)),
                  "%.2fx".formatted(cliff.factor())));
        }
      }
    }
    align(rows, 2);
    text.append("\nEvery size's time is in results.json.\n");
  }

  private void targets(List<Target> targets) {
    List<List<String>> rows = rows("figure", "contender", "measured", "target", "met");
    for (Target t : targets) {
      String bound = (t.atLeast() ? "at least " : "at most ") + t.format(t.bound());
      rows.add(
          List.of(t.what(), t.contender(), t.format(t.figure()), bound, t.met() ? "yes" : "NO"));
    }
    align(rows, 2);
  }

  private static List<List<String>> rows(String... head) {
    return new ArrayList<>(List.of(new ArrayList<>(List.of(head))));
  }

  /**
   * Writes a table, unless it has only a head. So many columns hold words, and the rest numbers.
   */
  private void align(List<List<String>> rows, int words) {
    if (rows.size() == 1) {
      return;
    }
    StringBuilder format = new StringBuilder("|");
    StringBuilder rule = new StringBuilder("|");
    for (int i = 0; i < rows.get(0).size(); i++) {
      int column = i;
      int width = rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow();
      format.append(i < words ? " %-" : " %").append(width).append("s |");
      rule.append("-".repeat(width + 1)).append(i < words ? "-|" : ":|");
    }
    List<String> lines = new ArrayList<>();
    rows.forEach(row -> lines.add(format.toString().formatted(row.toArray())));
    lines.add(1, rule.toString());
    text.append('\n').append(String.join("\n", lines)).append('\n');
  }
}
