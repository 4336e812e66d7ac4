package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static tutti.tests.behaviour.Ints.assertInts;
import static tutti.tests.behaviour.World.SIZE;
import static tutti.tests.behaviour.World.WORLD;

import mpi.MPI;
import mpi.Request;
import tutti.tests.launch.Case;

/** What a program may do at the thread level that it asked for. Any size. */
final class ThreadLevel {
  private ThreadLevel() {}

  @Case
  static void theLevelIsGranted() throws Exception {
    int level = Integer.getInteger(Topics.THREAD_LEVEL);
    assertEquals(MPI.queryThread(), level);
    assertTrue(MPI.isThreadMain());
    if (level >= MPI.THREAD_FUNNELED) {
      Threads.together(1, thread -> assertFalse(MPI.isThreadMain()));
    }
    int[] sum = {1};
    Request started = WORLD.iAllReduce(sum, 1, MPI.INT, MPI.SUM);
    if (level >= MPI.THREAD_SERIALIZED) {
      Threads.together(1, thread -> started.waitFor());
      Object turn = new Object();
      Threads.together(
          3,
          thread -> {
            synchronized (turn) {
              Bounds.assertCollectivesStillWork();
            }
          });
    }
    started.waitFor();
    assertInts(sum, SIZE);
  }
}
