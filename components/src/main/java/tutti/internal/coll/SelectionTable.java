package tutti.internal.coll;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tutti.internal.operation.Driver;
import tutti.internal.operation.Operation;
import tutti.internal.progress.Progress;
import tutti.internal.reduce.Kernel;
import tutti.internal.reduce.Reducer;
import tutti.spi.Algorithm;
import tutti.spi.Collective;
import tutti.spi.NativeAlgorithm;
import tutti.spi.OpClass;
import tutti.spi.Parameter;
import tutti.spi.PlanAlgorithm;
import tutti.spi.Rule;

/**
 * Which algorithm serves which call on one communicator. Its key is a collective, a size and a
 * class of operation, all equal on every rank, and modules take no part in a lookup; so nothing
 * local can affect the choice.
 */
public final class SelectionTable {
  /** Rules of one module, with a note to print after each of their algorithms. */
  public record ModuleRules(String module, List<Rule> rules, String note) {
    public ModuleRules(String module, List<Rule> rules) {
      this(module, rules, "");
    }

    /**
     * Copies a module's rules, with its native algorithms in one queue. Throws if the framework
     * cannot run a rule.
     */
    public static ModuleRules of(String module, List<Rule> rules, Progress progress) {
      Rule[] runnable = rules.toArray(new Rule[0]);
      NativeQueue queue = null;
      for (int i = 0; i < runnable.length; i++) {
        Rule rule = runnable[i];
        if (rule.algorithm() instanceof Driver || rule.algorithm() instanceof PlanAlgorithm) {
          continue;
        }
        if (!(rule.algorithm() instanceof NativeAlgorithm algorithm)) {
          throw new IllegalArgumentException(
              "its algorithm for " + rule.collective() + " is no PlanAlgorithm or NativeAlgorithm");
        }
        if (CollectiveTraits.reduces(rule.collective()) && rule.ops() != OpClass.PREDEFINED) {
          throw new IllegalArgumentException(
              "its NativeAlgorithm for "
                  + rule.collective()
                  + " cannot run users' operations; give the rule OpClass.PREDEFINED");
        }
        if (queue == null) {
          queue = new NativeQueue(module, progress, new CallOrder());
        }
        runnable[i] =
            new Rule(
                rule.collective(),
                rule.minBytes(),
                rule.maxBytes(),
                rule.ops(),
                queue.driverFor(algorithm));
      }
      return new ModuleRules(module, List.of(runnable));
    }
  }

  private static final class Row {
    final ModuleRules source;
    final Rule rule;
    final long minBytes;
    final long maxBytes;
    final Driver driver;
    final @Nullable BlockingDriver blocking;
    final boolean tolerant;

    /** What {@link #select} has answered, by class of operation. */
    @Nullable Selected @Nullable [] selected;

    Row(ModuleRules source, Rule rule, Driver driver) {
      this.source = source;
      this.rule = rule;
      this.driver = driver;
      blocking = driver instanceof BlockingDriver it ? it : null;
      minBytes = rule.minBytes();
      maxBytes = rule.maxBytes();
      tolerant = rule.algorithm() instanceof SizeTolerant;
    }

    boolean serves(long bytes, OpClass ops) {
      return bytes >= minBytes && bytes <= maxBytes && ops.compareTo(rule.ops()) <= 0;
    }
  }

  /** A row's driver, behind a {@link SizeCheck} for the calls that need one. */
  final class Selected implements Driver {
    private final Row row;
    private final Row smallest;
    private final OpClass ops;
    private final boolean sized;
    private @Nullable String method;
    private @Nullable Interposed interposed;

    /** The largest size that has been found to need no check. No smaller one needs it either. */
    private long mostUnchecked = -1;

    private boolean isOf(SelectionTable table) {
      return table == SelectionTable.this;
    }

    private Selected(Row row, OpClass ops) {
      this.row = row;
      this.ops = ops;
      Row first = firstFor(row.rule.collective(), 0, ops);
      smallest = first == null ? row : first;
      sized = CollectiveTraits.isSized(row.rule.collective());
    }

    Driver unchecked() {
      return row.driver;
    }

    Driver smallest() {
      return smallest.driver;
    }

    @Override
    public boolean takesDeviceMemory() {
      return interposer != null || row.driver.takesDeviceMemory();
    }

    @Override
    public void start(Operation operation) {
      if (interposer == null) {
        startChecked(operation);
        return;
      }
      if (interposed == null) {
        interposed = new Interposed(this, outranked.contains(row.source.module()));
      }
      interposer.start(operation, interposed);
    }

    void checkThen(Operation operation, Runnable next) {
      check.enter(operation, this, next);
    }

    void startChecked(Operation operation) {
      if (check.isFree() && !needsCheck(operation)) {
        row.driver.start(operation);
      } else {
        check.enter(operation, this, null);
      }
    }

    boolean needsCheck(Operation operation) {
      return !isUnchecked(operation.collective().selectionBytes(), operation.channel().size())
          && !operation.collective().isAgreed();
    }

    private boolean isUnchecked(long bytes, int ranks) {
      if (bytes > mostUnchecked && !needsCheck(row, bytes, ranks)) {
        mostUnchecked = bytes;
      }
      return bytes <= mostUnchecked;
    }

    private boolean needsCheck(Row chosen, long bytes, int ranks) {
      Collective collective = chosen.rule.collective();
      return sized
          && ranks > 1
          && smallest.rule.algorithm() instanceof SizeTolerant small
          && (!small.tolerates(chosen.rule.algorithm(), collective, bytes, ranks)
              || (interposer != null && interposer.agreesBySize(collective, bytes)));
    }

    boolean hasUncheckedSizes(Operation operation) {
      return !needsCheck(smallest, 0, operation.channel().size());
    }

    /** Ranks with a larger call than this one's may be waiting for it to agree. */
    @Override
    public void failed(Operation operation) {
      Collective collective = operation.collective().kind();
      if (operation.collective().isAgreed()
          || (SizeCheck.reachesAll(collective) && hasUncheckedSizes(operation))) {
        return;
      }
      for (Row each : rows[indexOf(collective)]) {
        Row chosen = firstFor(collective, each.maxBytes, ops);
        if (chosen != null && needsCheck(chosen, each.maxBytes, operation.channel().size())) {
          SizeAgreement.veto(operation);
          return;
        }
      }
    }
  }

  public static final Parameter<Boolean> VERBOSE =
      Parameter.flag(
          "coll_verbose", false, "Print each new communicator's selection table on its rank 0.");

  private static final Row[] NO_ROWS = {};

  private final Row[][] rows = new Row[Collective.values().length][];

  /** Each collective's first row, if that starts at 0 and no other table or module may serve. */
  private final @Nullable Row[] firstRows = new Row[rows.length];

  /** Under {@code coll_reproducible}, what serves every reduction that is not known to be exact. */
  private final @Nullable SelectionTable inexact;

  private final SizeCheck check;

  private final @Nullable InterposingModule interposer;

  /** The modules whose calls the interposer may take. */
  private final List<String> outranked;

  /** Builds the table from modules' rules in falling priority. The last must serve every call. */
  public SelectionTable(List<ModuleRules> sources, Executors executors) {
    this(sources, null, executors);
  }

  /** Builds a table in which only {@code canonical}, if given, serves inexact reductions. */
  public SelectionTable(
      List<ModuleRules> sources, @Nullable ModuleRules canonical, Executors executors) {
    check = new SizeCheck();
    interposer = null;
    outranked = List.of();
    inexact = canonical == null ? null : new SelectionTable(List.of(canonical), executors);
    Arrays.fill(rows, NO_ROWS);
    for (ModuleRules source : sources) {
      for (Rule rule : source.rules()) {
        Driver driver =
            rule.algorithm() instanceof Driver own
                ? own
                : executors.driverFor((PlanAlgorithm) rule.algorithm());
        int index = indexOf(rule.collective());
        Row[] longer = Arrays.copyOf(rows[index], rows[index].length + 1);
        longer[longer.length - 1] = new Row(source, rule, driver);
        rows[index] = longer;
        firstRows[index] = inexact == null && longer[0].minBytes == 0 ? longer[0] : null;
      }
    }
  }

  private SelectionTable(
      SelectionTable open, InterposingModule interposer, List<String> outranked, SizeCheck check) {
    this.check = check;
    this.interposer = interposer;
    this.outranked = outranked;
    inexact =
        open.inexact == null
            ? null
            : new SelectionTable(open.inexact, interposer, List.of(), check);
    for (int index = 0; index < rows.length; index++) {
      rows[index] = open.rows[index].clone();
      for (int i = 0; i < rows[index].length; i++) {
        Row row = rows[index][i];
        rows[index][i] = new Row(row.source, row.rule, row.driver);
      }
    }
  }

  /**
   * Returns this table behind an interposing module, which may take the calls of the modules that
   * it outranks. The two tables share a {@link SizeCheck}, which keeps the collectives that the
   * module runs on this one behind the calls that it has passed on.
   */
  public SelectionTable behind(InterposingModule interposer, List<String> outranked) {
    return new SelectionTable(this, interposer, outranked, check);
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
    return selected(rowFor(collective, bytes, ops), ops);
  }

  /** Returns the algorithm that {@link #select} chooses. */
  public Algorithm algorithmFor(Collective collective, long bytes, OpClass ops) {
    return rowFor(collective, bytes, ops).rule.algorithm();
  }

  @SuppressWarnings("EnumOrdinal") // An index that never leaves this class.
  private Selected selected(Row row, OpClass ops) {
    if (row.selected == null) {
      row.selected = new Selected[OpClass.ANY.ordinal() + 1];
    }
    Selected known = row.selected[ops.ordinal()];
    if (known == null) {
      known = new Selected(row, ops);
      row.selected[ops.ordinal()] = known;
    }
    return known;
  }

  /**
   * Returns the driver for a call with a predefined operation or none, if it is a {@link
   * BlockingDriver} and the call needs no {@link SizeCheck}.
   */
  @SuppressWarnings("EnumOrdinal") // An index that never leaves this class.
  public @Nullable BlockingDriver selectBlocking(
      Collective collective, long bytes, @Nullable Kernel kernel, int ranks) {
    // A blocking driver tolerates itself, so a first row that starts at 0 needs no check.
    Row first = firstRows[collective.ordinal()];
    BlockingDriver driver =
        first != null && bytes <= first.maxBytes
            ? first.blocking
            : serving(kernel).findBlocking(collective, bytes, ranks);
    return check.isFree() ? driver : null;
  }

  private @Nullable BlockingDriver findBlocking(Collective collective, long bytes, int ranks) {
    Row row = rowFor(collective, bytes, OpClass.PREDEFINED);
    return row.blocking != null
            && interposer == null
            && selected(row, OpClass.PREDEFINED).isUnchecked(bytes, ranks)
        ? row.blocking
        : null;
  }

  /** Returns "module/algorithm" for a driver that this table selected, and null for any other. */
  public @Nullable String methodOf(Driver driver) {
    if (!(driver instanceof Selected selected) || !selected.isOf(this)) {
      return null;
    }
    if (selected.method == null) {
      selected.method = selected.row.source.module() + "/" + selected.row.rule.algorithm().name();
    }
    return selected.method;
  }

  /**
   * Returns the row for all sizes up to {@link CollectiveTraits#SHORT_BYTES}, where receive counts
   * may be larger than the root's. Another component's algorithm keeps to its rule's sizes instead.
   */
  private @Nullable Row rowForShort(Collective collective, OpClass ops) {
    Row row = CollectiveTraits.mayBeShort(collective) ? firstFor(collective, 0, ops) : null;
    return row != null && row.tolerant ? row : null;
  }

  private Row rowFor(Collective collective, long bytes, OpClass ops) {
    Row row = bytes <= CollectiveTraits.SHORT_BYTES ? rowForShort(collective, ops) : null;
    if (row == null) {
      row = firstFor(collective, bytes, ops);
    }
    if (row == null) {
      throw new IllegalStateException("no rule serves " + collective + " of " + bytes + " bytes");
    }
    return row;
  }

  private @Nullable Row firstFor(Collective collective, long bytes, OpClass ops) {
    for (Row row : rows[indexOf(collective)]) {
      if (row.serves(bytes, ops)) {
        return row;
      }
    }
    return null;
  }

  @SuppressWarnings("EnumOrdinal") // An index that never leaves this class.
  private static int indexOf(Collective collective) {
    return collective.ordinal();
  }

  /** Returns the table as {@code coll_verbose} prints it: only the rows that can be chosen. */
  @Override
  public String toString() {
    return SelectionText.of(this, inexact);
  }

  /** Sizes from one to another, both included, that one algorithm serves. */
  record Range(long from, long to, String module, String algorithm) {}

  /** Returns what serves each size of a collective, in rising order. */
  List<Range> ranges(Collective collective, OpClass ops) {
    List<Range> ranges = new ArrayList<>();
    for (long from = 0; from >= 0; ) {
      Row row = rowFor(collective, from, ops);
      long to =
          CollectiveTraits.isSized(collective) ? lastServedBy(row, from, ops) : Long.MAX_VALUE;
      if (from == 0 && rowForShort(collective, ops) != null && to < CollectiveTraits.SHORT_BYTES) {
        to = CollectiveTraits.SHORT_BYTES;
      }
      String algorithm = row.rule.algorithm().name() + row.source.note();
      ranges.add(new Range(from, to, row.source.module(), algorithm));
      from = to + 1;
    }
    return ranges;
  }

  /** Returns the size above which a row ends, or an earlier row takes over. */
  private long lastServedBy(Row row, long from, OpClass ops) {
    long to = row.maxBytes;
    for (Row earlier : rows[indexOf(row.rule.collective())]) {
      if (earlier == row) {
        break;
      }
      if (earlier.minBytes > from && earlier.serves(earlier.minBytes, ops)) {
        to = Math.min(to, earlier.minBytes - 1);
      }
    }
    return to;
  }
}
