package tutti.internal.base.neighbour;

import java.util.stream.IntStream;
import tutti.internal.base.step.Steps;
import tutti.internal.coll.Neighbourhood;
import tutti.internal.coll.NestingPlan;
import tutti.internal.coll.Subteam;
import tutti.spi.Call;
import tutti.spi.Collective;
import tutti.spi.Plan;
import tutti.spi.PlanAlgorithm;

/**
 * Folds the edges into one alltoallv, for ranks that all hear each other and share memory. The
 * blocks of repeated edges travel joined: where they lie if they follow each other, else through
 * scratch.
 */
public final class FoldedExchange implements PlanAlgorithm {
  private final NeighbourExchange direct;
  private final Subteam everyone;

  // For each other rank, the edges to it and the blocks from it, in the order that they match.
  private final int[][] sent;
  private final int[][] received;

  public FoldedExchange(Neighbourhood neighbours, Subteam everyone) {
    this.everyone = everyone;
    direct = new NeighbourExchange(neighbours);
    sent = new int[everyone.size()][];
    received = new int[everyone.size()][];
    for (int rank = 0; rank < sent.length; rank++) {
      sent[rank] = edgesOf(rank, neighbours.destinations());
      received[rank] = edgesOf(rank, neighbours.sources());
    }
  }

  private int[] edgesOf(int peer, int[] ends) {
    return IntStream.range(0, ends.length)
        .filter(edge -> ends[edge] == peer && peer != everyone.rank())
        .toArray();
  }

  @Override
  public String name() {
    return "folded";
  }

  @Override
  public void write(Plan plan, Call call) {
    NestingPlan nesting = (NestingPlan) plan;
    give(nesting, call, /* sends= */ true);
    long arrivals = give(nesting, call, /* sends= */ false);
    nesting.nest(everyone, Collective.ALLTOALLV, 0, 0);
    direct.writeLoops(plan, call);
    if (arrivals != 0) {
      plan.endRound();
      for (int[] blocks : received) {
        for (int block : blocks) {
          Steps.copy(plan, arrivals, call.output(block), call.outputBytes(block));
          arrivals += call.outputBytes(block);
        }
      }
    }
  }

  /** Gives the alltoallv one operand. Returns the scratch that holds it, or 0 if none does. */
  private long give(NestingPlan plan, Call call, boolean sends) {
    int[][] sides = sends ? sent : received;
    long total = 0;
    boolean joined = true;
    for (int[] edges : sides) {
      long end = 0;
      for (int edge : edges) {
        long bytes = bytes(call, sends, edge);
        if (bytes > 0) {
          joined &= end == 0 || end == position(call, sends, edge);
          end = position(call, sends, edge) + bytes;
          total += bytes;
        }
      }
    }
    long scratch = joined ? 0 : plan.scratch(total);
    long next = scratch;
    for (int[] edges : sides) {
      long start = next;
      long sum = 0;
      for (int edge : edges) {
        long bytes = bytes(call, sends, edge);
        if (joined && sum == 0) {
          start = position(call, sends, edge);
        } else if (!joined && sends) {
          Steps.copy(plan, position(call, true, edge), start + sum, bytes);
        }
        sum += bytes;
      }
      next += sum;
      if (sends) {
        plan.readsBlock(start, sum);
      } else {
        plan.writesBlock(start, sum);
      }
    }
    return scratch;
  }

  private static long position(Call call, boolean sends, int edge) {
    return sends ? call.input(NeighbourExchange.sentAlong(edge, call)) : call.output(edge);
  }

  private static long bytes(Call call, boolean sends, int edge) {
    return sends
        ? call.inputBytes(NeighbourExchange.sentAlong(edge, call))
        : call.outputBytes(edge);
  }
}
