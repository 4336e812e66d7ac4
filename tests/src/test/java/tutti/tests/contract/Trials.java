package tutti.tests.contract;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tutti.spi.Collective;

/** Decides which trials a job runs: every combination at a small size, and every size in some. */
final class Trials {
  private static final int KIB = 1024;

  /** Sizes at which modules and transports change method: a flag's cache line, a slot, a chunk. */
  private static final int[] BOUNDARIES = {
    48, 56, 64, 112, 128, 256, KIB, 2 * KIB, 4 * KIB, 8 * KIB, 16 * KIB, 32 * KIB, 64 * KIB
  };

  /** Sizes of a whole buffer that take several chunks, and go round any ring of them. */
  private static final int[] LARGE = {300 * KIB + 8, 2100 * KIB + 24};

  /** Enough for a vectorised loop and its tail. */
  private static final int SMALL_BYTES = 400;

  private static final int BURST_BYTES_LOG2 = 17;

  /** Collectives that have a native path of their own, and so meet each boundary in every form. */
  static final List<Collective> NATIVE =
      List.of(Collective.BARRIER, Collective.BCAST, Collective.REDUCE, Collective.ALLREDUCE);

  private record Operands(Scalar scalar, Operator operator) {}

  private static final List<Operands> MOVED =
      Stream.of(Scalar.values()).map(scalar -> new Operands(scalar, null)).toList();

  /** NCCL scales an average's operands, and so rounds otherwise than the oracle. */
  private static final boolean ON_NCCL = "nccl".equals(System.getProperty("tutti.coll_gpu_paths"));

  private static final List<Operands> REDUCED =
      Stream.of(Operator.values())
          .filter(op -> op != Operator.AVG || !ON_NCCL)
          .flatMap(op -> op.scalars().stream().map(scalar -> new Operands(scalar, op)))
          .toList();

  private final List<Collective> collectives;
  private final int ranks;
  private final Dice dice;

  Trials(List<Collective> collectives, int ranks, Dice dice) {
    this.collectives = collectives;
    this.ranks = ranks;
    this.dice = dice;
  }

  Set<Trial> all(boolean everyForm) {
    Set<Trial> trials = new LinkedHashSet<>();
    for (Collective collective : collectives) {
      if (collective != Collective.BARRIER) {
        Dice own = dice.fork(collective.toString());
        addCombinations(trials, collective, everyForm, own);
        addSizes(trials, collective, everyForm, own);
      }
    }
    return trials;
  }

  /** Returns trials to run together: mostly non-blocking, and of any size up to several chunks. */
  List<Trial> some(int count, Dice burst) {
    List<Trial> trials = new ArrayList<>();
    while (trials.size() < count) {
      Collective collective = burst.pick(burst.oneIn(2) ? NATIVE : collectives);
      int bytes = burst.below(2 << burst.below(BURST_BYTES_LOG2)) / blocks(collective);
      Form form = burst.pick(Form.values());
      if (form != Form.BLOCKING || burst.oneIn(3)) {
        trials.add(sized(collective, form, bytes, 0, burst));
      }
    }
    return trials;
  }

  private void addCombinations(
      Set<Trial> trials, Collective collective, boolean everyForm, Dice own) {
    for (Operands operands : Trial.reduces(collective) ? REDUCED : MOVED) {
      for (Form form : forms(everyForm, own)) {
        for (boolean inPlace : Trial.placements(collective)) {
          int elements = 1 + own.below(SMALL_BYTES / operands.scalar.size);
          trials.add(
              new Trial(collective, form, inPlace, operands.scalar, operands.operator, elements));
        }
      }
    }
  }

  private void addSizes(Set<Trial> trials, Collective collective, boolean everyForm, Dice own) {
    for (Form form : Form.values()) {
      for (int elements : new int[] {0, 1, 2, ranks - 1, ranks, ranks + 1}) {
        trials.add(sized(collective, form, 0, elements, own));
      }
    }
    for (int bytes : BOUNDARIES) {
      for (int more = -1; more <= 1; more++) {
        for (Form form : forms(everyForm && NATIVE.contains(collective), own)) {
          trials.add(sized(collective, form, bytes, more, own));
        }
      }
    }
    for (int bytes : LARGE) {
      for (Form form : forms(everyForm && NATIVE.contains(collective), own)) {
        trials.add(sized(collective, form, bytes / blocks(collective), 0, own));
      }
    }
  }

  /** A persistent call makes a communicator, which takes time, so "all" has it one time in four. */
  private static List<Form> forms(boolean all, Dice own) {
    return all
        ? Stream.of(Form.values()).filter(f -> f != Form.PERSISTENT || own.oneIn(4)).toList()
        : List.of(own.pick(Form.values()));
  }

  /** Returns a trial whose blocks hold some elements more than fit into so many bytes. */
  static Trial sized(Collective collective, Form form, int bytes, int more, Dice own) {
    Operands operands;
    do {
      operands = pickOperands(collective, own);
      // The oracle's time goes by the element.
    } while (bytes / operands.scalar.size > 300 * KIB);
    boolean inPlace = own.pick(Trial.placements(collective));
    int elements = bytes / operands.scalar.size + more;
    return new Trial(collective, form, inPlace, operands.scalar, operands.operator, elements);
  }

  /** User operations are few, but take paths of their own, so they get a fixed share. */
  private static Operands pickOperands(Collective collective, Dice own) {
    if (!Trial.reduces(collective)) {
      return own.pick(MOVED);
    }
    boolean user = own.oneIn(4);
    return own.pick(REDUCED.stream().filter(o -> o.operator.isUser() == user).toList());
  }

  private int blocks(Collective collective) {
    return Trial.hasBlockPerRank(collective) ? ranks : 1;
  }
}
