package tutti.internal.diag.agree;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tutti.internal.Failure;
import tutti.internal.diag.Words;
import tutti.internal.diag.agree.Arguments.Edge;
import tutti.internal.op.Operation;
import tutti.internal.runtime.Instance;

/**
 * One rank's part in the check of one call. Calls that match cost one round, of a {@link Summary}.
 * After a mismatch the ranks pool their lines of a {@link Report}. If it is on edges, they first
 * narrow it down to one receiver and then to its senders, so no rank ever holds all the counts.
 */
final class Inquiry {
  /** How long a rank that is about to end the job leaves that to the one that speaks for all. */
  private static final long DEFERENCE_NANOS = 3_000_000_000L;

  private final Instance instance;
  private final Claim claim;
  private final @Nullable Arguments arguments;
  private final Seats seats;
  private final Tree tree;
  private final Checkpoint.Caller caller;
  private boolean speaks;

  Inquiry(Instance instance, Claim claim, int sequence, Checkpoint.Caller caller) {
    this.instance = instance;
    this.claim = claim;
    this.caller = caller;
    Operation operation = claim.operation();
    arguments = operation == null ? null : new Arguments(claim.communicator(), operation);
    seats = new Seats(claim.communicator());
    tree = new Tree(claim.communicator(), sequence, caller::hear);
  }

  void open() {
    byte[] own = new Summary(claim, arguments).toBytes();
    tree.combine(own, Summary::merge, all -> judge(new Summary(all)));
  }

  /** See {@link Tree#cancel}. */
  void cancel() {
    tree.cancel();
  }

  private void judge(Summary all) {
    Mismatch kind = all.mismatch(claim.communicator().isInter());
    if (kind == null) {
      caller.hear(null);
      return;
    }
    speaks = all.speaker() == seats.own();
    switch (kind) {
      case CALL, FORM -> report(kind, List.of(claim.toString()));
      case BUFFER -> report(kind, describeFault());
      case ROOT, ROOT_BETWEEN_GROUPS -> report(kind, arguments().rootText());
      case OP -> report(kind, arguments().opText());
      case SIZE, TYPE -> report(kind, arguments().blocksText());
      case EDGE_SIZE, EDGE_TYPE ->
          findUnbalanced(kind, arguments().edges(), Edge::to, to -> askSenders(kind, to));
    }
  }

  /** Ranks that are in the same call all have arguments, or none has. */
  private Arguments arguments() {
    return Objects.requireNonNull(arguments);
  }

  /** Finds the seats that are one end of some edge whose ends disagree. */
  private void findUnbalanced(
      Mismatch kind, List<Edge> edges, ToIntFunction<Edge> end, Consumer<BitSet> then) {
    long[] own = new long[seats.count()];
    edges.forEach(edge -> own[end.applyAsInt(edge)] += Summary.term(edge, kind));
    tree.combine(
        Summary.pack(own),
        Summary::add,
        all -> {
          long[] sums = Summary.unpack(all);
          BitSet unbalanced = new BitSet();
          for (int seat = 0; seat < sums.length; seat++) {
            unbalanced.set(seat, sums[seat] != 0);
          }
          then.accept(unbalanced);
        });
  }

  private void askSenders(Mismatch kind, BitSet receivers) {
    int receiver = receivers.nextSetBit(0);
    receivers.clear(receiver);
    List<Edge> edges = arguments().edges().stream().filter(edge -> edge.to() == receiver).toList();
    findUnbalanced(
        kind,
        edges,
        Edge::from,
        senders ->
            pool(
                describe(edges, senders),
                all -> {
                  if (Report.fits(all)) {
                    conclude(kind, all, new BitSet(), receivers);
                    return;
                  }
                  // Leaving out lines would part a sender's from the receiver's that contradicts
                  // it.
                  BitSet shown = new BitSet();
                  senders.stream().limit(Report.MOST_LINES / 2).forEach(shown::set);
                  senders.andNot(shown);
                  pool(describe(edges, shown), few -> conclude(kind, few, senders, receivers));
                }));
  }

  /** Words this rank's ends of the edges from some seats. */
  private List<String> describe(List<Edge> edges, BitSet senders) {
    List<Edge> wrong = edges.stream().filter(edge -> senders.get(edge.from())).toList();
    List<String> lines = new ArrayList<>(describe(wrong, true));
    lines.addAll(describe(wrong, false));
    return lines;
  }

  /** Words what this rank sends or expects on some edges, with a line for peers that are alike. */
  private List<String> describe(List<Edge> edges, boolean sent) {
    Map<Integer, String> amounts =
        edges.stream()
            .filter(edge -> edge.sent() == sent)
            .collect(
                Collectors.groupingBy(
                    Edge::peer,
                    LinkedHashMap::new,
                    Collectors.mapping(
                        edge -> edge.amount().toString(), Collectors.joining(" and then "))));
    Map<String, BitSet> peers = new LinkedHashMap<>();
    amounts.forEach((peer, text) -> peers.computeIfAbsent(text, key -> new BitSet()).set(peer));
    String verb = sent ? " sends " : " expects ";
    String preposition = sent ? " to " : " from ";
    return peers.entrySet().stream()
        .map(entry -> claim + verb + entry.getKey() + preposition + Words.ranks(entry.getValue()))
        .toList();
  }

  private List<String> describeFault() {
    Failure fault = claim.fault();
    return fault == null ? List.of() : List.of("in " + claim.call() + ", " + fault.getMessage());
  }

  private void report(Mismatch kind, String predicate) {
    report(kind, List.of(claim + " " + predicate));
  }

  private void report(Mismatch kind, List<String> lines) {
    pool(lines, all -> conclude(kind, all, new BitSet(), new BitSet()));
  }

  private void pool(List<String> lines, Consumer<byte[]> then) {
    tree.combine(Report.linesOf(seats.own(), lines), Report::merge, then);
  }

  private void conclude(Mismatch kind, byte[] lines, BitSet otherSenders, BitSet otherReceivers) {
    if (!speaks) {
      instance.deferAbort(DEFERENCE_NANOS);
    }
    int jobSize = instance.job().size();
    caller.hear(Report.of(kind, lines, otherSenders, otherReceivers, seats, jobSize));
  }
}
