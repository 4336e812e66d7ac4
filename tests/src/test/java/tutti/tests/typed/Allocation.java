package tutti.tests.typed;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static tutti.Reduction.AND;
import static tutti.Reduction.AVG;
import static tutti.Reduction.MAX;
import static tutti.Reduction.SUM;
import static tutti.tests.typed.World.next;
import static tutti.tests.typed.World.previous;
import static tutti.tests.typed.World.size;
import static tutti.tests.typed.World.world;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import mpi.MPI;
import tutti.Grid;
import tutti.Slice;
import tutti.tests.launch.Case;
import tutti.tests.launch.Unchecked;

/** The forms that allocate nothing. The ranks run without C2, so escape analysis hides nothing. */
final class Allocation {
  private Allocation() {}

  private static long leastAllocatedBy(Runnable calls) {
    ThreadMXBean meter = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long least = Long.MAX_VALUE;
    for (int round = 0; round < 30; round++) {
      long before = meter.getCurrentThreadAllocatedBytes();
      calls.run();
      least = Math.min(least, meter.getCurrentThreadAllocatedBytes() - before);
    }
    return least;
  }

  @Case
  @Unchecked("the check allocates")
  static void threadsMayTakeTurns() {
    double[] one = new double[1];
    double[] other = new double[1];
    Runnable exchange = () -> world.sendReceiveInto(one, next, other, previous);
    ThreadMXBean meter = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long least = Long.MAX_VALUE;
    for (int round = 0; round < 30; round++) {
      CompletableFuture.runAsync(exchange).join();
      long before = meter.getCurrentThreadAllocatedBytes();
      exchange.run();
      least = Math.min(least, meter.getCurrentThreadAllocatedBytes() - before);
    }
    assertEquals(least, 0);
  }

  @Case
  @Unchecked("the check allocates")
  static void nothingIsAllocated() {
    double[] one = new double[3];
    double[] all = new double[3 * size];
    double[][] block = new double[3][3];
    assertTrue(leastAllocatedBy(() -> world.allReduce(one, SUM)) > 0);
    assertEquals(leastAllocatedBy(() -> world.allReduce(world.allReduce(1.5, SUM) > 0, AND)), 0);
    for (Object memory :
        List.of(
            new double[3],
            Slice.of(all, 0, 3),
            Slice.strided(new double[5], 0, 3, 2),
            Slice.column(block, 1),
            MPI.newDoubleBuffer(3))) {
      Runnable calls =
          () -> {
            world.allReduceInPlace(memory, SUM);
            world.allReduceInPlace(memory, AVG);
            world.allReduceInto(one, memory, MAX);
            world.broadcastInPlace(memory, 0);
            world.allGatherInto(one, all);
            world.send(one, next);
            world.receiveInto(memory, previous);
            world.sendReceiveInto(one, next, memory, previous);
          };
      assertEquals(leastAllocatedBy(calls), 0, memory.toString());
    }
    try (Grid grid = world.periodicGrid(0, 0)) {
      assertEquals(leastAllocatedBy(() -> grid.exchangeHalos(block)), 0);
    }
  }
}
