package report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import report.Targets.Target;

/**
 * Writes table.md, results.json and plot.svg beside the samples. To redo a report: {@code java -cp
 * target/compare/bin report.Report target/compare/samples.csv "the machine"}.
 */
public final class Report {
  private Report() {}

  public static void main(String[] args) throws IOException {
    if (args.length < 2) {
      System.err.println("usage: Report SAMPLES.csv DESCRIPTION-OF-THE-MACHINE [NOTE...]");
      System.exit(2);
    }
    Locale.setDefault(Locale.ROOT);
    Path samples = Path.of(args[0]);
    Map<String, Setting> byName = new LinkedHashMap<>();
    List<Sample> rows = Files.readAllLines(samples).stream().skip(1).map(Sample::parse).toList();
    double shortestLine =
        rows.stream().mapToDouble(Sample::lineBefore).filter(line -> line > 0).min().orElse(0);
    for (Sample sample : rows) {
      byName.computeIfAbsent(sample.setting(), name -> new Setting(name, shortestLine)).add(sample);
    }
    List<String> notes = List.of(args).subList(1, args.length);
    List<Setting> settings = List.copyOf(byName.values());
    List<Target> targets = Targets.of(byName);

    String table = Table.of(notes, settings, targets);
    System.out.print(table);
    Files.writeString(samples.resolveSibling("table.md"), table);
    Files.writeString(samples.resolveSibling("results.json"), Json.of(notes, settings, targets));
    Files.writeString(samples.resolveSibling("plot.svg"), Plot.of(args[1], settings));
  }
}
