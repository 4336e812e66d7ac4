package tutti.internal.diag.hang;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tutti.internal.diag.Words;
import tutti.internal.diag.hang.RankState.Activity;
import tutti.internal.diag.hang.RankState.Kind;
import tutti.internal.diag.hang.RankState.Need;
import tutti.internal.dynamic.Jobs;

/** The text of a report: causes, then every rank, then remedies. A rank with no state is silent. */
final class Report {
  /** Beyond so many groups, only the first few at each line of the program are spelled out. */
  private static final int MOST_GROUPS = 16;

  private static final int MOST_GROUPS_AT_A_LINE = 3;
  private static final int MOST_THREADS = 6;
  private static final Pattern OWN_RANK = Pattern.compile("(rank|tag) r\\b");

  private final List<@Nullable RankState> ranks;

  private Report(int size, List<RankState> states) {
    ranks = new ArrayList<>(Collections.nCopies(size, null));
    states.forEach(state -> ranks.set(state.rank(), state));
  }

  /** Returns what follows "rank 0 is" as it ends the job. */
  static String ending(int size, List<RankState> states, int overdue, long limitNanos) {
    String cause = "rank " + overdue + " has been blocked for " + Phrases.limit(limitNanos);
    return "ending the job: "
        + cause
        + ", the limit of diag_timeout.\n"
        + new Report(size, states).body();
  }

  /** Returns the whole text for a job that waits on. */
  static String warning(int size, List<RankState> states, long patienceNanos) {
    return "tutti: warning: the job seems to hang: every rank has been blocked for "
        + Phrases.limit(patienceNanos)
        + " with nothing moving.\n"
        + new Report(size, states).body()
        + "\n\nThe job keeps waiting. diag_timeout=30s would end it, and diag_timeout=off hides this report.\n";
  }

  private String body() {
    Findings findings = new Findings(ranks);
    List<String> lines = new ArrayList<>();
    if (!findings.lines.isEmpty()) {
      lines.add("");
      lines.addAll(findings.lines);
    }
    lines.add("");
    // A spawned job writes to the same terminal as its parent.
    String whose = System.getenv(Jobs.PARENT_VARIABLE) == null ? "" : "the spawned job's ";
    lines.add("Where each rank of " + whose + "COMM_WORLD is:");
    lines.addAll(listing());
    if (lines.stream().anyMatch(line -> OWN_RANK.matcher(line).find())) {
      lines.add(
          "  (r is each rank's own number, and world ranks wrap around at " + ranks.size() + ")");
    }
    lines.add("");
    lines.add("What to do:");
    findings.remedies.forEach(remedy -> lines.add("  " + remedy));
    return String.join("\n", lines);
  }

  private List<String> listing() {
    Groups groups = new Groups(ranks.size());
    for (int rank = 0; rank < ranks.size(); rank++) {
      groups.add(rank, describe(ranks.get(rank)));
    }
    Map<String, BitSet> merged = groups.merged();
    Map<String, Integer> shown = new HashMap<>();
    Map<String, BitSet> rest = new LinkedHashMap<>();
    List<String> lines = new ArrayList<>();
    merged.forEach(
        (text, who) -> {
          String summary = Phrases.summary(ranks.get(who.nextSetBit(0)));
          if (merged.size() > MOST_GROUPS
              && shown.merge(summary, 1, Integer::sum) > MOST_GROUPS_AT_A_LINE) {
            rest.computeIfAbsent(summary, unused -> new BitSet()).or(who);
          } else {
            lines.add(line(who, text));
          }
        });
    rest.forEach((summary, who) -> lines.add(line(who, " " + summary + ", with other details")));
    return lines;
  }

  private String line(BitSet who, String text) {
    LongSummaryStatistics waited = new LongSummaryStatistics();
    for (int rank : who.stream().toArray()) {
      RankState state = ranks.get(rank);
      if (state != null) {
        state.blocked().forEach(thread -> waited.accept(thread.nanos()));
      }
    }
    String time =
        waited.getCount() == 0 ? "" : ", for " + Phrases.span(waited.getMin(), waited.getMax());
    return "  " + Words.ranks(who) + time + ":" + text;
  }

  private static String describe(@Nullable RankState state) {
    if (state == null || state.threads().isEmpty()) {
      return " " + Phrases.summary(state);
    }
    StringBuilder text = new StringBuilder();
    List<Activity> threads = state.threads();
    if (threads.size() == 1) {
      text.append(' ').append(Phrases.activity(threads.get(0), true));
    } else {
      text.append(
          threads.stream().allMatch(it -> it.call().isEmpty()) ? " not in an MPI call" : "");
      for (Activity thread : threads.subList(0, Math.min(threads.size(), MOST_THREADS))) {
        text.append("\n    thread ").append(thread.thread()).append(": ");
        text.append(Phrases.activity(thread, false));
      }
      text.append(threads.size() > MOST_THREADS ? "\n    ... and more threads" : "");
    }
    list(
        text, "holds", state.pending().stream().filter(Report::isLock).map(Phrases::need).toList());
    list(
        text,
        "unfinished",
        state.pending().stream().filter(it -> !isLock(it)).map(Phrases::need).toList());
    list(text, "unreceived", state.strays().stream().map(Phrases::stray).toList());
    return text.toString();
  }

  private static boolean isLock(Need need) {
    return need.kind() == Kind.HELD;
  }

  private static void list(StringBuilder text, String label, List<String> items) {
    String start = "\n    " + label + ": ";
    text.append(items.isEmpty() ? "" : start + Phrases.some(items, start));
  }
}
