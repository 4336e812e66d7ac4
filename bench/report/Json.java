package report;

import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import report.Targets.Target;

/** The report for programs: every target, and every cell of every setting. */
final class Json {
  private Json() {}

  static String of(List<String> notes, List<Setting> settings, List<Target> targets) {
    return "{\"machine\": %s,\n \"notes\": [%s],\n \"targets\": [%s],\n \"settings\": [%s]}\n"
        .formatted(
            quote(notes.get(0)),
            join(notes.subList(1, notes.size()), ", ", Json::quote),
            join(targets, ",", Json::target),
            join(settings, ",", Json::setting));
  }

  private static String target(Target t) {
    return "\n  {\"figure\": %s, \"contender\": %s, \"measured\": %.4f, "
            .formatted(quote(t.what()), quote(t.contender()), t.figure())
        + "\"unit\": %s, \"%s\": %s, \"met\": %b}"
            .formatted(
                quote(t.unit().strip()), t.atLeast() ? "at_least" : "at_most", t.bound(), t.met());
  }

  private static String setting(Setting s) {
    return "\n  {\"name\": %s, \"rounds\": %d, \"extra_bytes\": {%s},"
            .formatted(
                quote(s.name),
                s.rounds(),
                join(s.memory().keySet(), ", ", who -> quote(who) + ": " + s.memory().get(who)))
        + "\n   \"limits\": %s,\n   \"cells\": [%s]}"
            .formatted(
                object(s.limits().keySet(), s.limits()::get),
                join(s.cells(), ",", cell -> cell(s, cell)));
  }

  private static String cell(Setting s, Cell cell) {
    return "\n    {\"operation\": %s, \"bytes\": %d, \"microseconds\": %s, \"ratios\": %s%s}"
        .formatted(
            quote(cell.operation()),
            cell.bytes(),
            object(s.contenders(), who -> s.best(cell, who)),
            object(s.rated(), who -> s.ratio(cell, who)),
            s.limits().isEmpty() ? "" : ", \"limit\": %.4f".formatted(s.limit(cell)));
  }

  private static <T> String object(Collection<T> keys, ToDoubleFunction<T> value) {
    Function<T, String> member =
        key -> "%s: %.4f".formatted(quote(key.toString()), value.applyAsDouble(key));
    return "{" + join(keys, ", ", member) + "}";
  }

  private static <T> String join(Collection<T> items, String between, Function<T, String> text) {
    return items.stream().map(text).collect(Collectors.joining(between));
  }

  private static String quote(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"").replaceAll("\\s", " ") + '"';
  }
}
