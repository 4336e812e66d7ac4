package tutti.internal.diag.profile;

import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One rank's calls of one name that waited for one kind of thing. Its count and time are exact.
 * What was left to chance is dealt out among the sites as the samples suggest, so the rows add up.
 */
final class Tally {
  static final String OTHER_LINES = "other lines";

  /** A row names so many of the lines that started what it waited for. */
  static final int MOST_ORIGINS = 3;

  // The quantities that are summed.
  static final int CALLS = 0;
  static final int NANOS = 1;
  static final int BYTES = 2;
  static final int QUANTITIES = 3;

  /** One site's part. */
  static final class Row {
    final String line;
    final String method;
    final List<String> origins = new ArrayList<>();
    private final long[] known = new long[QUANTITIES];

    /** Its samples, each divided by its chance. */
    private final double[] weights = new double[QUANTITIES];

    Row(String line, String method) {
      this.line = line;
      this.method = method;
    }

    /** A line whose messages are all of one size must show that size, however it was sampled. */
    private double meanSize() {
      return weights[CALLS] > 0
          ? weights[BYTES] / weights[CALLS]
          : (double) known[BYTES] / (double) known[CALLS];
    }

    void awaits(String origin) {
      remember(origins, origin);
    }
  }

  final String call;
  final String awaited;
  final String method;

  /** Whether the call looks for something that a later one may complete. */
  final boolean polls;

  final Map<String, Row> rows = new HashMap<>();
  final @Nullable Tally next;
  long calls;
  private final long[] unplaced = new long[QUANTITIES];

  Tally(String call, String awaited, String method, @Nullable Tally next) {
    this.call = call;
    this.awaited = awaited;
    this.method = method;
    this.next = next;
    polls =
        call.startsWith("test")
            || call.equals("getStatus")
            || call.equals("probe")
            || call.endsWith("Probe");
  }

  static void remember(List<String> origins, String origin) {
    if (!origin.isEmpty() && origins.size() < MOST_ORIGINS && !origins.contains(origin)) {
      origins.add(origin);
    }
  }

  Row row(String key, String line, String inMethod) {
    Row row = rows.get(key);
    if (row == null) {
      row = new Row(line, inMethod);
      rows.put(key, row);
    }
    return row;
  }

  /** Counts a call that had this chance of being located, and was if it has a row. */
  void add(@Nullable Row row, double chance, long nanos, long bytes) {
    calls++;
    long[] sums = row != null && chance == 1 ? row.known : unplaced;
    sums[CALLS]++;
    sums[NANOS] += nanos;
    sums[BYTES] += bytes;
    if (row != null && chance < 1) {
      row.weights[CALLS] += 1 / chance;
      row.weights[NANOS] += (double) nanos / chance;
      row.weights[BYTES] += (double) bytes / chance;
    }
  }

  /** Writes each row after a true, for {@link JobProfile}. */
  void encode(DataOutputStream out) throws IOException {
    List<Row> all = new ArrayList<>(rows.values());
    long[] moreCalls = deal(all, CALLS);
    long[] moreNanos = deal(all, NANOS);
    for (int i = 0; i < all.size(); i++) {
      Row row = all.get(i);
      out.writeBoolean(true);
      for (String text : new String[] {call, row.line, row.method, awaited, method}) {
        out.writeUTF(text);
      }
      out.writeBoolean(unplaced[CALLS] > 0);
      out.writeLong(row.known[CALLS] + moreCalls[i]);
      out.writeLong(row.known[NANOS] + moreNanos[i]);
      out.writeLong(row.known[BYTES] + Math.round(row.meanSize() * (double) moreCalls[i]));
      out.writeInt(row.origins.size());
      for (String origin : row.origins) {
        out.writeUTF(origin);
      }
    }
  }

  /** Splits a quantity by the samples, or failing any by the known calls, and loses none of it. */
  private long[] deal(List<Row> all, int quantity) {
    double sampled = 0;
    double known = 0;
    for (Row row : all) {
      sampled += row.weights[quantity];
      known += (double) row.known[CALLS];
    }
    long[] shares = new long[all.size()];
    long total = unplaced[quantity];
    long dealt = 0;
    double part = 0;
    for (int i = 0; i < shares.length; i++) {
      Row row = all.get(i);
      part += sampled > 0 ? row.weights[quantity] / sampled : (double) row.known[CALLS] / known;
      long upTo = i == shares.length - 1 ? total : Math.round(part * (double) total);
      shares[i] = Math.min(upTo, total) - dealt;
      dealt += shares[i];
    }
    return shares;
  }
}
