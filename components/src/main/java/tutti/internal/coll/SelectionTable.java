package tutti.internal.coll;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tutti.internal.op.Driver;
import tutti.internal.param.Sizes;
import tutti.internal.reduce.Kernel;
import tutti.internal.reduce.Reducer;
import tutti.spi.Collective;
import tutti.spi.OpClass;
import tutti.spi.Parameter;
import tutti.spi.PlanAlgorithm;
import tutti.spi.Rule;

/**
 * Which algorithm serves which call on one communicator. Its key is a collective, a size and a
 * class of operation, all equal on every rank, and modules take no part in a lookup; so nothing
 * local can sway the choice.
 */
public final class SelectionTable {
  /** Rules of one module, with a note to print after each of their algorithms. */
  public record Offer(String module, List<Rule> rules, String note) {
    public Offer(String module, List<Rule> rules) {
      this(module, rules, "");
    }

    /** Copies the rules, and throws if the framework cannot run one. */
    public static Offer of(String module, List<Rule> rules) {
      for (Rule rule : rules) {
        if (!(rule.algorithm() instanceof Driver || rule.algorithm() instanceof PlanAlgorithm)) {
          throw new IllegalArgumentException(
              "its algorithm for " + rule.collective() + " is no PlanAlgorithm");
        }
      }
      return new Offer(module, List.copyOf(rules));
    }
  }

  private record Row(Offer offer, Rule rule, long minBytes, long maxBytes, Driver driver) {
    boolean serves(long bytes, OpClass ops) {
      return bytes >= minBytes && bytes <= maxBytes && ops.compareTo(rule.ops()) <= 0;
    }
  }

  public static final Parameter<Boolean> VERBOSE =
      Parameter.flag(
          "coll_verbose", false, "Print each new communicator's selection table on its rank 0.");

  private static final Row[] NO_ROWS = {};

  private final Row[][] rows = new Row[Collective.values().length][];

  /** Under {@code coll_reproducible}, what serves every reduction that is not known to be exact. */
  private final @Nullable SelectionTable inexact;

  /** What {@link #methodOf} has answered, laid out as the rows are. */
  private String @Nullable [][] methods;

  /** Builds the table from offers in falling priority. The last must serve every call. */
  public SelectionTable(List<Offer> offers, Executors executors) {
    this(offers, null, executors);
  }

  /** Builds a table in which only a {@code canonical} offer, if any, serves inexact reductions. */
  public SelectionTable(List<Offer> offers, @Nullable Offer canonical, Executors executors) {
    inexact = canonical == null ? null : new SelectionTable(List.of(canonical), executors);
    Arrays.fill(rows, NO_ROWS);
    for (Offer offer : offers) {
      for (Rule rule : offer.rules()) {
        Driver driver =
            rule.algorithm() instanceof Driver own
                ? own
                : executors.driverFor((PlanAlgorithm) rule.algorithm());
        int index = indexOf(rule.collective());
        Row[] longer = Arrays.copyOf(rows[index], rows[index].length + 1);
        longer[longer.length - 1] = new Row(offer, rule, rule.minBytes(), rule.maxBytes(), driver);
        rows[index] = longer;
      }
    }
  }

  private SelectionTable(SelectionTable open, Gate gate, List<String> outranked) {
    inexact = open.inexact == null ? null : new SelectionTable(open.inexact, gate, List.of());
    for (int index = 0; index < rows.length; index++) {
      rows[index] = open.rows[index].clone();
      for (int i = 0; i < rows[index].length; i++) {
        Row row = rows[index][i];
        Driver guarded = gate.guard(row.driver(), outranked.contains(row.offer().module()));
        rows[index][i] = new Row(row.offer(), row.rule(), row.minBytes(), row.maxBytes(), guarded);
      }
    }
  }

  /** Returns this table behind a gate, which may take the calls of the modules that it outranks. */
  public SelectionTable behind(Gate gate, List<String> outranked) {
    return new SelectionTable(this, gate, outranked);
  }

  /** Returns the table that serves calls with this operation. */
  public SelectionTable serving(@Nullable Reducer reducer) {
    return inexact == null
            || reducer == null
            || (reducer instanceof Kernel kernel && kernel.isExact())
        ? this
        : inexact;
  }

  /** Returns the driver for a call. */
  public Driver select(Collective collective, long bytes, OpClass ops) {
    return rowFor(collective, bytes, ops).driver();
  }

  /**
   * Returns the driver for a call with a predefined operation or none, if it is a {@link
   * BlockingDriver}.
   */
  @SuppressWarnings("EnumOrdinal") // An index that never leaves this class.
  public @Nullable BlockingDriver selectBlocking(
      Collective collective, long bytes, @Nullable Kernel kernel) {
    SelectionTable table = inexact == null ? this : serving(kernel);
    // Every row serves predefined operations.
    for (Row row : table.rows[collective.ordinal()]) {
      if (bytes >= row.minBytes && bytes <= row.maxBytes) {
        return row.driver instanceof BlockingDriver blocking ? blocking : null;
      }
    }
    return null;
  }

  /** Returns "module/algorithm" for a driver that this table selects, and null for any other. */
  public @Nullable String methodOf(Collective collective, Driver driver) {
    int index = indexOf(collective);
    for (int i = 0; i < rows[index].length; i++) {
      Row row = rows[index][i];
      if (row.driver() == driver) {
        if (methods == null) {
          methods = new String[rows.length][];
        }
        if (methods[index] == null) {
          methods[index] = new String[rows[index].length];
        }
        if (methods[index][i] == null) {
          methods[index][i] = row.offer().module() + "/" + row.rule().algorithm().name();
        }
        return methods[index][i];
      }
    }
    return null;
  }

  private Row rowFor(Collective collective, long bytes, OpClass ops) {
    for (Row row : rows[indexOf(collective)]) {
      if (row.serves(bytes, ops)) {
        return row;
      }
    }
    throw new IllegalStateException("no rule serves " + collective + " of " + bytes + " bytes");
  }

  @SuppressWarnings("EnumOrdinal") // An index that never leaves this class.
  private static int indexOf(Collective collective) {
    return collective.ordinal();
  }

  /** Returns the table as {@code coll_verbose} prints it: only the rows that can be chosen. */
  @Override
  public String toString() {
    StringBuilder text =
        new StringBuilder(line("collective", "bytes", "ops", "module", "algorithm"));
    for (Collective collective : Collective.values()) {
      if (!Collectives.reduces(collective)) {
        text.append(lines(collective, OpClass.PREDEFINED, "-"));
        continue;
      }
      if (inexact != null) {
        text.append(lines(collective, OpClass.PREDEFINED, "exact"));
        text.append(inexact.lines(collective, OpClass.ANY, "inexact"));
        continue;
      }
      // A class is shown only where it is served otherwise than the next wider one.
      OpClass[] classes = OpClass.values();
      for (int i = 0; i < classes.length; i++) {
        OpClass ops = classes[i];
        if (ops == OpClass.ANY
            || !lines(collective, ops, "").equals(lines(collective, classes[i + 1], ""))) {
          text.append(lines(collective, ops, ops.name().toLowerCase(Locale.ROOT)));
        }
      }
    }
    return text.toString();
  }

  private String lines(Collective collective, OpClass ops, String label) {
    StringBuilder text = new StringBuilder();
    for (long from = 0; from >= 0; ) {
      Row row = rowFor(collective, from, ops);
      long to = Collectives.isSized(collective) ? lastServedBy(row, from, ops) : Long.MAX_VALUE;
      String algorithm = row.rule().algorithm().name() + row.offer().note();
      text.append(
          line(collective.toString(), range(from, to), label, row.offer().module(), algorithm));
      from = to + 1;
    }
    return text.toString();
  }

  /** Returns the size above which a row ends, or an earlier row takes over. */
  private long lastServedBy(Row row, long from, OpClass ops) {
    long to = row.maxBytes();
    for (Row earlier : rows[indexOf(row.rule().collective())]) {
      if (earlier.equals(row)) {
        break;
      }
      if (earlier.minBytes() > from && earlier.serves(earlier.minBytes(), ops)) {
        to = Math.min(to, earlier.minBytes() - 1);
      }
    }
    return to;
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
