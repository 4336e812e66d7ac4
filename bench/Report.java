import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Turns the samples of scripts/compare into a table, JSON and a plot, written beside them. To redo
 * a report: {@code java bench/Report.java target/compare/samples.csv "the machine"}.
 */
public final class Report {
  private static final String START_UP = "start-up";
  private static final double PAR = 0.9;
  private static final Set<String> BASIC = Set.of("barrier", "bcast", "reduce", "allreduce");
  private static final List<Group> GROUPS =
      List.of(
          new Group("barrier, bcast, reduce, allreduce", BASIC::contains),
          new Group("all collectives", operation -> !operation.equals("pingpong")),
          new Group("ping-pong", operation -> operation.equals("pingpong")));

  private Report() {}

  record Group(String name, Predicate<String> admits) {}

  record Sample(
      String setting, String contender, boolean peer, int round, Cell cell, double micros) {
    static Sample parse(String line) {
      String[] f = line.split(",", -1);
      Cell cell = new Cell(f[4], Long.parseLong(f[5]));
      return new Sample(
          f[0], f[1], f[2].equals("peer"), Integer.parseInt(f[3]), cell, Double.parseDouble(f[7]));
    }
  }

  record Cell(String operation, long bytes) {
    String size() {
      int power = bytes == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(bytes) / 10, 3);
      String unit = List.of(" B", " KiB", " MiB", " GiB").get(power);
      return bytes == 0 ? "" : (bytes >> (10 * power)) + unit;
    }
  }

  record Summary(String group, String contender, double mean, long atPar, int cells) {}

  /** The samples of one setting. */
  record Setting(String name, List<Sample> samples) {
    <T> List<T> distinct(Predicate<Sample> filter, Function<Sample, T> property) {
      return samples.stream().filter(filter).map(property).distinct().toList();
    }

    List<Cell> cells() {
      return distinct(s -> true, Sample::cell);
    }

    List<String> contenders() {
      return distinct(s -> true, Sample::contender);
    }

    /** Returns Tutti's contenders, or none if there is no peer to set them against. */
    List<String> rated() {
      boolean anyPeer = samples.stream().anyMatch(Sample::peer);
      return distinct(s -> anyPeer && !s.peer(), Sample::contender);
    }

    int rounds() {
      return distinct(s -> true, Sample::round).size();
    }

    double best(Cell cell, String contender) {
      return best(cell, s -> s.contender().equals(contender));
    }

    private double best(Cell cell, Predicate<Sample> who) {
      return samples.stream()
          .filter(who.and(s -> s.cell().equals(cell)))
          .map(Sample::micros)
          .min(Comparator.naturalOrder())
          .orElseThrow(() -> new IllegalArgumentException("a contender has no time for " + cell));
    }

    /** Returns the fastest peer's time over the contender's. */
    double ratio(Cell cell, String contender) {
      return best(cell, Sample::peer) / best(cell, contender);
    }

    List<Summary> summaries() {
      List<Summary> summaries = new ArrayList<>();
      for (Group group : GROUPS) {
        List<Cell> cells = distinct(s -> group.admits().test(s.cell().operation()), Sample::cell);
        for (String contender : cells.isEmpty() ? List.<String>of() : rated()) {
          List<Double> ratios = cells.stream().map(cell -> ratio(cell, contender)).toList();
          double mean = Math.exp(ratios.stream().mapToDouble(Math::log).sum() / ratios.size());
          long atPar = ratios.stream().filter(ratio -> ratio >= PAR).count();
          summaries.add(new Summary(group.name(), contender, mean, atPar, ratios.size()));
        }
      }
      return summaries;
    }
  }

  record StartUp(double jobMillis, double emptyMillis) {
    static StartUp of(Setting setting) {
      Cell launch = setting.cells().get(0);
      return new StartUp(
          setting.best(launch, s -> !s.peer()) / 1e3, setting.best(launch, Sample::peer) / 1e3);
    }
  }

  public static void main(String[] args) throws IOException {
    if (args.length != 2) {
      System.err.println("usage: Report SAMPLES.csv DESCRIPTION-OF-THE-MACHINE");
      System.exit(2);
    }
    Locale.setDefault(Locale.ROOT);
    Path samples = Path.of(args[0]);
    Map<String, Setting> byName = new LinkedHashMap<>();
    for (Sample sample : Files.readAllLines(samples).stream().skip(1).map(Sample::parse).toList()) {
      Setting setting =
          byName.computeIfAbsent(sample.setting(), name -> new Setting(name, new ArrayList<>()));
      setting.samples().add(sample);
    }
    StartUp startUp = byName.containsKey(START_UP) ? StartUp.of(byName.remove(START_UP)) : null;
    List<Setting> settings = List.copyOf(byName.values());

    String table = Table.of(args[1], settings, startUp);
    System.out.print(table);
    Files.writeString(samples.resolveSibling("table.md"), table);
    Files.writeString(samples.resolveSibling("results.json"), Json.of(args[1], settings, startUp));
    Files.writeString(samples.resolveSibling("plot.svg"), new Plot().draw(args[1], settings));
  }

  private static <T> String join(List<T> items, String between, Function<T, String> text) {
    return items.stream().map(text).collect(Collectors.joining(between));
  }

  /** Markdown whose columns also line up in a terminal. */
  static final class Table {
    private Table() {}

    static String of(String machine, List<Setting> settings, StartUp startUp) {
      StringBuilder text = new StringBuilder(machine + "\n");
      for (Setting setting : settings) {
        text.append("\n## %s, best of %d\n\n".formatted(setting.name(), setting.rounds()))
            .append("Times are microseconds a call, and half a round trip for ping-pong.\n")
            .append("A ratio is the fastest C time over Tutti's: above 1, Tutti is faster.\n\n")
            .append(cells(setting))
            .append(setting.rated().isEmpty() ? "" : "\n" + summaries(setting));
      }
      if (startUp != null) {
        text.append("\n## Start-up, two ranks\n\n")
            .append("Init and Finalize: %.0f ms. ".formatted(startUp.jobMillis()))
            .append("An empty Java program: %.0f ms. ".formatted(startUp.emptyMillis()))
            .append("%.2fx as long.\n".formatted(startUp.jobMillis() / startUp.emptyMillis()));
      }
      return text.toString();
    }

    private static String cells(Setting setting) {
      List<String> head = new ArrayList<>(List.of("operation", "block"));
      head.addAll(setting.contenders());
      setting.rated().forEach(contender -> head.add(contender + " ratio"));
      List<List<String>> rows = new ArrayList<>(List.of(head));
      for (Cell cell : setting.cells()) {
        List<String> row = new ArrayList<>(List.of(cell.operation(), cell.size()));
        setting.contenders().forEach(who -> row.add("%.2f".formatted(setting.best(cell, who))));
        setting.rated().forEach(who -> row.add("%.2fx".formatted(setting.ratio(cell, who))));
        rows.add(row);
      }
      return align(rows);
    }

    private static String summaries(Setting setting) {
      List<List<String>> rows = new ArrayList<>();
      rows.add(List.of("cells", "contender", "geometric mean", "at " + PAR + "x or better"));
      for (Summary s : setting.summaries()) {
        String share = "%d of %d (%d%%)".formatted(s.atPar, s.cells, 100 * s.atPar / s.cells);
        rows.add(List.of(s.group, s.contender, "%.2fx".formatted(s.mean), share));
      }
      return align(rows);
    }

    private static String align(List<List<String>> rows) {
      StringBuilder format = new StringBuilder("|");
      StringBuilder rule = new StringBuilder("|");
      for (int i = 0; i < rows.get(0).size(); i++) {
        int column = i;
        int width = rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow();
        format.append(i == 0 ? " %-" : " %").append(width).append("s |");
        rule.append("-".repeat(width + 1)).append(i == 0 ? "-|" : ":|");
      }
      List<String> lines = new ArrayList<>();
      rows.forEach(row -> lines.add(format.toString().formatted(row.toArray())));
      lines.add(1, rule.toString());
      return String.join("\n", lines) + "\n";
    }
  }

  static final class Json {
    private Json() {}

    static String of(String machine, List<Setting> settings, StartUp startUp) {
      String times =
          startUp == null
              ? "null"
              : "{\"init_finalize_ms\": %.1f, \"empty_ms\": %.1f}"
                  .formatted(startUp.jobMillis(), startUp.emptyMillis());
      return "{\"machine\": %s,\n \"start_up\": %s,\n \"settings\": [%s]}\n"
          .formatted(quote(machine), times, join(settings, ",", Json::setting));
    }

    private static String setting(Setting setting) {
      return "\n  {\"name\": %s, \"rounds\": %d,\n   \"summaries\": [%s],\n   \"cells\": [%s]}"
          .formatted(
              quote(setting.name()),
              setting.rounds(),
              join(setting.summaries(), ",", Json::summary),
              join(setting.cells(), ",", cell -> cell(setting, cell)));
    }

    private static String summary(Summary s) {
      return "\n    {\"group\": %s, \"contender\": %s, \"geometric_mean\": %.4f, "
              .formatted(quote(s.group), quote(s.contender), s.mean)
          + "\"cells\": %d, \"cells_at_%s\": %d}".formatted(s.cells, PAR, s.atPar);
    }

    private static String cell(Setting setting, Cell cell) {
      return "\n    {\"operation\": %s, \"bytes\": %d, \"microseconds\": {%s}, \"ratios\": {%s}}"
          .formatted(
              quote(cell.operation()),
              cell.bytes(),
              join(setting.contenders(), ", ", who -> member(who, setting.best(cell, who))),
              join(setting.rated(), ", ", who -> member(who, setting.ratio(cell, who))));
    }

    private static String member(String name, double value) {
      return "%s: %.4f".formatted(quote(name), value);
    }

    private static String quote(String text) {
      return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"").replaceAll("\\s", " ") + '"';
    }
  }

  /** A panel for each operation, whose bars rise or fall from 1x on a logarithmic scale. */
  static final class Plot {
    private static final List<String> COLOURS = List.of("#0072b2", "#e69f00", "#009e73", "#cc79a7");
    private static final int COLUMNS = 3;
    private static final int PANEL_WIDTH = 310;
    private static final int PANEL_HEIGHT = 180;
    private static final int BARS_WIDTH = 255;
    private static final int BARS_HEIGHT = 120;
    private static final int MARGIN = 16;
    private static final int MOST_LABELS = 8;

    private final StringBuilder body = new StringBuilder();
    private int lowestPower;
    private int highestPower;

    String draw(String machine, List<Setting> settings) {
      int top = MARGIN;
      for (Setting setting : settings) {
        top = setting.rated().isEmpty() ? top : section(setting, top);
      }
      text(MARGIN, top + 6, "fill='#555'", machine);
      return """
          <svg xmlns='http://www.w3.org/2000/svg' width='%1$d' height='%2$d' viewBox='0 0 %1$d %2$d'
           font-family='sans-serif' font-size='11'>
          <rect width='100%%' height='100%%' fill='white'/>
          %3$s</svg>
          """
          .formatted(COLUMNS * PANEL_WIDTH + 2 * MARGIN, top + MARGIN, body);
    }

    /** Draws one setting and returns where it ends. */
    private int section(Setting setting, int top) {
      String title = "Tutti's speed over the fastest C library's (%s); higher is better";
      text(MARGIN, top + 14, "font-size='16' font-weight='bold'", title.formatted(setting.name()));
      lowestPower = -1;
      highestPower = 1;
      for (int i = 0; i < setting.rated().size(); i++) {
        rectangle(MARGIN + 130 * i, top + 28, 11, 11, COLOURS.get(i % COLOURS.size()));
        text(MARGIN + 130 * i + 16, top + 38, "", setting.rated().get(i));
        for (Cell cell : setting.cells()) {
          double power = log2(setting.ratio(cell, setting.rated().get(i)));
          lowestPower = Math.min(lowestPower, (int) Math.floor(power));
          highestPower = Math.max(highestPower, (int) Math.ceil(power));
        }
      }
      List<String> operations = setting.distinct(s -> true, s -> s.cell().operation());
      for (int i = 0; i < operations.size(); i++) {
        int left = MARGIN + 40 + i % COLUMNS * PANEL_WIDTH;
        panel(setting, operations.get(i), left, top + 78 + i / COLUMNS * PANEL_HEIGHT);
      }
      return top + 56 + (operations.size() + COLUMNS - 1) / COLUMNS * PANEL_HEIGHT;
    }

    private void panel(Setting setting, String operation, int left, int top) {
      text(left, top - 10, "font-size='13' font-weight='bold'", operation);
      for (int power = lowestPower; power <= highestPower; power++) {
        double y = top + depth(power);
        rectangle(left, y - 0.5, BARS_WIDTH, 1, power == 0 ? "#333" : "#ddd");
        String label = (power < 0 ? "1/" : "") + (1L << Math.abs(power)) + "x";
        if (power % (1 + (highestPower - lowestPower) / MOST_LABELS) == 0) {
          text(left - 5, y + 4, "text-anchor='end'", label);
        }
      }
      List<Cell> cells =
          setting.distinct(s -> s.cell().operation().equals(operation), Sample::cell);
      List<String> rated = setting.rated();
      double slot = (double) BARS_WIDTH / cells.size();
      double bar = Math.min(18, 0.8 * slot / rated.size());
      for (int c = 0; c < cells.size(); c++) {
        double middle = left + (c + 0.5) * slot;
        text(middle, top + BARS_HEIGHT + 15, "text-anchor='middle'", cells.get(c).size());
        for (int i = 0; i < rated.size(); i++) {
          double end = depth(log2(setting.ratio(cells.get(c), rated.get(i))));
          double x = middle + (i - rated.size() / 2.0) * bar;
          double y = top + Math.min(end, depth(0));
          rectangle(x, y, bar - 1, Math.abs(end - depth(0)), COLOURS.get(i % COLOURS.size()));
        }
      }
    }

    /** Returns how far below a panel's top the ratio 2^power lies. */
    private double depth(double power) {
      return BARS_HEIGHT * (highestPower - power) / (highestPower - lowestPower);
    }

    private static double log2(double x) {
      return Math.log(x) / Math.log(2);
    }

    private void rectangle(double x, double y, double width, double height, String fill) {
      body.append(
          "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'/>\n"
              .formatted(x, y, width, height, fill));
    }

    private void text(double x, double y, String style, String text) {
      String escaped = text.replace("&", "&amp;").replace("<", "&lt;");
      body.append("<text x='%.1f' y='%.1f' %s>%s</text>\n".formatted(x, y, style, escaped));
    }
  }
}
