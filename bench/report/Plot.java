package report;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * A strip of bars for each main setting, which rise or fall from 1x on a logarithmic scale. The
 * picture paints its own background, so it is legible even where it guesses the page's theme wrong.
 */
final class Plot {
  private static final Set<String> COLLECTIVES =
      Set.of(Setting.TWO_RANKS, Setting.FOUR_RANKS, Setting.TWO_HOSTS);
  private static final Map<String, String> LABELS =
      Map.of(
          "tutti-array", "double[]",
          "tutti-direct", "direct buffer",
          "openmpi-4", "Open MPI 4",
          "openmpi-4-ucx", "Open MPI 4 on UCX",
          "openmpi-5", "Open MPI 5",
          "openmpi-5-ucc", "Open MPI 5 with UCC",
          "mpich-5", "MPICH 5",
          "reduce_scatter_block", "reduce-scatter",
          "pingpong", "send and recv",
          "scatter_gather", "scatterv, gatherv");
  private static final String PAGE =
      """
      <svg xmlns='http://www.w3.org/2000/svg' width='%1$d' height='%2$d' viewBox='0 0 %1$d %2$d'
       role='img' font-family='system-ui, Segoe UI, Helvetica, Arial, sans-serif' font-size='12'>
      <title>%3$s</title>
      <style>
      .card{fill:#fff;stroke:#d1d9e0} .panel{fill:#f6f8fa} .grid{fill:#dde2e7}
      text,.par{fill:#1f2328} .soft{fill:#59636e} .bar0{fill:#1f6feb} .bar1{fill:#e8890c}
      @media (prefers-color-scheme:dark){
      .card{fill:#0d1117;stroke:#3d444d} .panel{fill:#161c24} .grid{fill:#2c333c}
      text,.par{fill:#e6edf3} .soft{fill:#9aa4af} .bar0{fill:#4c9aff} .bar1{fill:#f5a83a}
      }
      </style>
      <rect class='card' x='.5' y='.5' width='%4$d' height='%5$d' rx='8'/>
      %6$s</svg>
      """;
  private static final String TITLE = "Speed of Tutti in Java over the fastest MPI library in C";
  private static final int WIDTH = 920;
  private static final int MARGIN = 20;
  private static final int LEFT = 54;
  private static final int LEGEND = 148;
  private static final int GAP = 7;
  private static final int PIXELS_A_DOUBLING = 34;
  private static final int MOST_PIXELS = 170;

  private final StringBuilder body = new StringBuilder();
  private int lowestPower;
  private int highestPower;
  private double doubling;

  /** The bars of one colour. */
  private record Series(String label, double mean, ToDoubleFunction<Cell> ratio) {}

  private Plot() {}

  static String of(String machine, List<Setting> settings) {
    Plot plot = new Plot();
    plot.text(MARGIN, 34, "font-size='19' font-weight='600'", TITLE);
    String key = "On doubles, by bytes a message or block. Above the 1× line, Tutti is faster.";
    plot.text(MARGIN, 54, "class='soft' font-size='13'", key);
    double top = 66;
    for (Setting setting : settings) {
      if (setting.rated().isEmpty()) {
        continue;
      }
      List<Cell> cells = setting.cells(setting::counts);
      if (setting.name.equals(Setting.PROGRAMS)) {
        top = plot.strip(setting, Phase.programs(setting), byPhase(setting), top);
      } else if (!cells.isEmpty()
          && (setting.name.equals(Setting.PING_PONG) || COLLECTIVES.contains(setting.name))) {
        top = plot.strip(setting, cells, byContender(setting), top);
      }
    }
    plot.text(MARGIN, top + 20, "class='soft' font-size='11'", machine);
    int height = (int) top + 36;
    return PAGE.formatted(WIDTH, height, TITLE, WIDTH - 1, height - 1, plot.body);
  }

  private static List<Series> byPhase(Setting setting) {
    String who = setting.rated().get(0);
    List<Series> series = new ArrayList<>();
    for (Phase phase : Phase.values()) {
      double mean = setting.summary(who, phase::includes).orElseThrow().mean();
      series.add(new Series(phase.label, mean, program -> setting.ratio(phase.cell(program), who)));
    }
    return series;
  }

  private static List<Series> byContender(Setting setting) {
    List<Series> series = new ArrayList<>();
    for (String who : setting.rated()) {
      double mean = setting.summary(who).orElseThrow().mean();
      series.add(new Series(label(who), mean, cell -> setting.ratio(cell, who)));
    }
    return series;
  }

  /** Draws one setting and returns where it ends. */
  private double strip(Setting setting, List<Cell> cells, List<Series> series, double top) {
    heading(setting, series, top);
    fitScale(series, cells);
    double panelTop = top + 72;
    for (int power = lowestPower; power <= highestPower; power++) {
      String label = (power < 0 ? "1/" : "") + (1L << Math.abs(power)) + "×";
      String style = power == 0 ? "font-weight='600'" : "class='soft'";
      text(
          LEFT - 6,
          panelTop + depth(power) + 4,
          style + " font-size='11' text-anchor='end'",
          label);
    }
    List<List<Cell>> panels =
        cells.stream()
            .map(Cell::operation)
            .distinct()
            .map(name -> cells.stream().filter(cell -> cell.operation().equals(name)).toList())
            .toList();
    double slots = panels.stream().mapToDouble(Plot::slots).sum();
    double slot = (WIDTH - MARGIN - LEFT - GAP * (panels.size() - 1)) / slots;
    double left = LEFT;
    for (List<Cell> panel : panels) {
      panel(series, panel, left, panelTop, slots(panel) * slot);
      left += slots(panel) * slot + GAP;
    }
    return panelTop + depth(lowestPower) + 22;
  }

  /** A panel of one cell still needs room for its name. */
  private static double slots(List<Cell> panel) {
    return Math.max(1.8, panel.size());
  }

  private void heading(Setting setting, List<Series> series, double top) {
    String title = (COLLECTIVES.contains(setting.name) ? "Collectives, " : "") + setting.title();
    text(MARGIN, top + 26, "font-size='15' font-weight='600'", title);
    List<String> peers = setting.contenders(Sample.Role.PEER);
    String names = peers.stream().map(Plot::label).collect(Collectors.joining(", "));
    String against = peers.size() == 1 ? "against " : "against the fastest in each cell of ";
    text(MARGIN, top + 43, "class='soft'", against + names);
    for (int i = 0; i < series.size(); i++) {
      double left = WIDTH - MARGIN - LEGEND * (series.size() - i);
      double mean = series.get(i).mean();
      rectangle("bar" + i % 2, left, top + 15, 11, 11);
      text(left + 16, top + 26, "font-size='15' font-weight='600'", "%.2f×".formatted(mean));
      text(left + 72, top + 26, "", series.get(i).label());
    }
    text(WIDTH - MARGIN - LEGEND * series.size() + 16, top + 43, "class='soft'", "geometric means");
  }

  private void fitScale(List<Series> series, List<Cell> cells) {
    lowestPower = -1;
    highestPower = 1;
    for (Series bars : series) {
      for (Cell cell : cells) {
        double power = log2(bars.ratio().applyAsDouble(cell));
        lowestPower = Math.min(lowestPower, (int) Math.floor(power));
        highestPower = Math.max(highestPower, (int) Math.ceil(power));
      }
    }
    doubling = Math.min(PIXELS_A_DOUBLING, (double) MOST_PIXELS / (highestPower - lowestPower));
  }

  private void panel(List<Series> series, List<Cell> cells, double left, double top, double width) {
    text(left + width / 2, top - 7, "text-anchor='middle'", label(cells.get(0).operation()));
    rectangle("panel", left, top, width, depth(lowestPower));
    for (int power = lowestPower; power <= highestPower; power++) {
      rectangle("grid", left, top + depth(power) - 0.5, width, 1);
    }
    double slot = width / cells.size();
    double bar = Math.min(11, 0.78 * slot / series.size());
    for (int c = 0; c < cells.size(); c++) {
      double middle = left + (c + 0.5) * slot;
      String size = cells.get(c).size().replaceAll(" |iB", "");
      String style = "class='soft' font-size='9' text-anchor='middle'";
      text(middle, top + depth(lowestPower) + 13, style, size);
      for (int i = 0; i < series.size(); i++) {
        double end = depth(log2(series.get(i).ratio().applyAsDouble(cells.get(c))));
        double x = middle + (i - series.size() / 2.0) * bar;
        double y = top + Math.min(end, depth(0));
        rectangle("bar" + i % 2, x, y, bar - 0.6, Math.abs(end - depth(0)));
      }
    }
    rectangle("par", left, top + depth(0) - 0.6, width, 1.2);
  }

  private static String label(String name) {
    return LABELS.getOrDefault(name, name.replace('_', ' '));
  }

  /** Returns how far below a panel's top the ratio 2^power lies. */
  private double depth(double power) {
    return doubling * (highestPower - power);
  }

  private static double log2(double x) {
    return Math.log(x) / Math.log(2);
  }

  private void rectangle(String style, double x, double y, double width, double height) {
    body.append(
        "<rect class='%s' x='%.1f' y='%.1f' width='%.1f' height='%.1f'/>\n"
            .formatted(style, x, y, width, height));
  }

  private void text(double x, double y, String style, String text) {
    String escaped = text.replace("&", "&amp;").replace("<", "&lt;");
    body.append("<text x='%.1f' y='%.1f' %s>%s</text>\n".formatted(x, y, style, escaped));
  }
}
