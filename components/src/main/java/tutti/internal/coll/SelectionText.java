package tutti.internal.coll;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tutti.internal.coll.SelectionTable.Range;
import tutti.internal.units.Sizes;
import tutti.spi.Collective;
import tutti.spi.OpClass;

/** Lays out a {@link SelectionTable} as {@code coll_verbose} prints it. */
final class SelectionText {
  private SelectionText() {}

  /** Returns the text of a table, and of the one that serves its inexact reductions, if any. */
  static String of(SelectionTable table, @Nullable SelectionTable inexact) {
    StringBuilder text =
        new StringBuilder(line("collective", "bytes", "ops", "module", "algorithm"));
    for (Collective collective : Collective.values()) {
      if (!CollectiveTraits.reduces(collective)) {
        text.append(lines(table, collective, OpClass.PREDEFINED, "-"));
        continue;
      }
      if (inexact != null) {
        text.append(lines(table, collective, OpClass.PREDEFINED, "exact"));
        text.append(lines(inexact, collective, OpClass.ANY, "inexact"));
        continue;
      }
      // A class is shown only where it is served otherwise than the next wider one.
      OpClass[] classes = OpClass.values();
      for (int i = 0; i < classes.length; i++) {
        OpClass ops = classes[i];
        if (ops == OpClass.ANY
            || !lines(table, collective, ops, "")
                .equals(lines(table, collective, classes[i + 1], ""))) {
          text.append(lines(table, collective, ops, ops.name().toLowerCase(Locale.ROOT)));
        }
      }
    }
    return text.toString();
  }

  private static String lines(
      SelectionTable table, Collective collective, OpClass ops, String label) {
    StringBuilder text = new StringBuilder();
    for (Range it : table.ranges(collective, ops)) {
      String sizes = range(it.from(), it.to());
      text.append(line(collective.toString(), sizes, label, it.module(), it.algorithm()));
    }
    return text.toString();
  }

  private static String range(long from, long to) {
    String lower = from % 2 == 1 ? "> " + Sizes.format(from - 1) : ">= " + Sizes.format(from);
    if (to == Long.MAX_VALUE) {
      return from == 0 ? "all" : lower;
    }
    String upper = to % 2 == 1 ? "< " + Sizes.format(to + 1) : "<= " + Sizes.format(to);
    return from == 0 ? upper : lower + ", " + upper;
  }

  private static String line(
      String collective, String bytes, String ops, String module, String algorithm) {
    return String.format(
        "  %-21s %-24s %-12s %-8s %s%n", collective, bytes, ops, module, algorithm);
  }
}
