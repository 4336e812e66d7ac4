package tutti.internal.hcoll.sim;

import java.util.ArrayList;
import java.util.List;
import tutti.spi.Plan;

/** What one rank did in a {@link Schedule}, one step after another, to be replayed on data. */
final class Trace implements Recorder.Keeper {
  /** A position in scratch has the piece's number, from 1, above this bit. */
  private static final int PIECE_SHIFT = 41;

  private final List<Long> pieces = new ArrayList<>();
  private final List<Step> steps = new ArrayList<>();

  @Override
  public long scratch(long bytes, boolean nested) {
    pieces.add(bytes);
    return (long) pieces.size() << PIECE_SHIFT;
  }

  @Override
  public Step keep(Step step) {
    return step;
  }

  void add(Step step) {
    steps.add(step);
  }

  void replay(Plan plan) {
    long[] starts = new long[pieces.size() + 1];
    for (int piece = 1; piece < starts.length; piece++) {
      starts[piece] = plan.scratch(pieces.get(piece - 1));
    }
    for (Step step : steps) {
      if (step instanceof Step.Copy it) {
        plan.copy(locate(starts, it.from()), locate(starts, it.to()), it.bytes());
      } else if (step instanceof Step.Reduce it) {
        plan.reduce(
            locate(starts, it.left()),
            locate(starts, it.right()),
            locate(starts, it.to()),
            it.bytes());
      } else if (step instanceof Step.Transfer it) {
        if (it.isSend()) {
          plan.send(it.peer(), locate(starts, it.range().at()), it.range().bytes());
        } else {
          plan.receive(it.peer(), locate(starts, it.range().at()), it.range().bytes());
        }
        plan.endRound();
      }
    }
  }

  private static long locate(long[] starts, long position) {
    return starts[(int) (position >> PIECE_SHIFT)] + position % (1L << PIECE_SHIFT);
  }
}
