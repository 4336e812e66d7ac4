package tutti.tests.window;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;
import static tutti.tests.window.Exposed.direct;
import static tutti.tests.window.Exposed.ramp;
import static tutti.tests.window.Exposed.refused;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import mpi.Datatype;
import mpi.MPI;
import mpi.Win;

/** Cases that hold for a window of every flavour and size. */
final class Accesses {
  /** Enough for several pieces, and for more than a target may leave unanswered. */
  static final int INTS = 400_000;

  interface Body {
    void run(Exposed it) throws Exception;
  }

  static final Map<String, Body> ALL =
      new TreeMap<>(
          Map.of(
              "fence", Accesses::fence,
              "postAndStart", Accesses::postAndStart,
              "exclusiveLock", Accesses::exclusiveLock,
              "gaps", Accesses::gaps,
              "pairs", Accesses::pairs,
              "atomics", Accesses::atomics,
              "order", Accesses::order,
              "threads", Accesses::threads,
              "bounds", Accesses::bounds,
              "epochs", Accesses::epochs));

  private Accesses() {}

  private static void fence(Exposed it) throws Exception {
    System.gc();
    for (int count : new int[] {0, 1, 1000, INTS}) {
      IntBuffer back = MPI.newIntBuffer(count);
      it.win.fence(0);
      it.win.put(direct(ramp(count, it.rank)), count, MPI.INT, it.next, 0, count, MPI.INT);
      it.win.put(back, count, MPI.INT, MPI.PROC_NULL, 0, count, MPI.INT);
      it.win.fence(0);
      it.win.get(back, count, MPI.INT, it.next, 0, count, MPI.INT);
      it.win.fence(MPI.MODE_NOSUCCEED);
      assertTrue(back.equals(direct(ramp(count, it.rank))));
      assertTrue(Arrays.equals(it.read(it.rank, count), ramp(count, it.previous)));
    }
    int count = INTS - 1;
    int[] back = new int[INTS];
    IntBuffer from = IntBuffer.wrap(ramp(INTS, it.rank)).slice(1, count);
    it.win.fence(0);
    it.win.put(from, count, MPI.INT, it.next, 0, count, MPI.INT);
    it.win.fence(0);
    it.win.get(IntBuffer.wrap(back).slice(1, count), count, MPI.INT, it.next, 0, count, MPI.INT);
    it.win.fence(MPI.MODE_NOSUCCEED);
    int[] expected = ramp(INTS, it.rank);
    expected[0] = 0;
    assertTrue(Arrays.equals(back, expected));
  }

  private static void postAndStart(Exposed it) throws Exception {
    for (int round = 0; round < 10; round++) {
      it.win.post(it.only(it.previous), 0);
      assertFalse(it.win.test());
      it.comm.barrier();
      it.win.start(it.only(it.next), 0);
      it.win.put(direct(round + it.rank), 1, MPI.INT, it.next, 0, 1, MPI.INT);
      it.win.complete();
      if (round % 2 == 0) {
        it.win.waitFor();
      } else {
        while (!it.win.test()) {
          Thread.onSpinWait();
        }
      }
      assertEquals(it.read(it.rank, 1)[0], round + it.previous);
    }
  }

  private static void exclusiveLock(Exposed it) throws Exception {
    IntBuffer value = direct(0);
    for (int round = 0; round < 50; round++) {
      it.win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
      it.win.get(value, 1, MPI.INT, 0, 0, 1, MPI.INT);
      it.win.flushLocal(0);
      it.win.put(value.put(0, value.get(0) + 1), 1, MPI.INT, 0, 0, 1, MPI.INT);
      it.win.unlock(0);
      it.win.lockAll(0);
      it.win.unlockAll();
    }
    assertEquals(it.read(0, 1)[0], 50 * it.size);
  }

  private static void gaps(Exposed it) throws Exception {
    int count = 40_000;
    Datatype second = Datatype.createVector(count, 1, 2, MPI.INT);
    Datatype third = Datatype.createVector(count, 1, 3, MPI.INT);
    second.commit();
    third.commit();
    int[] from = ramp(2 * count, 0);
    int[] old = new int[2 * count];
    int[] back = new int[count];
    it.win.lock(MPI.LOCK_EXCLUSIVE, it.next, 0);
    it.win.put(direct(from), 1, second, it.next, it.at(1), 1, third);
    it.win.flush(it.next);
    it.win
        .rGetAccumulate(from, count, MPI.INT, old, 1, second, it.next, it.at(1), 1, third, MPI.SUM)
        .waitFor();
    it.win.rGet(back, count, MPI.INT, it.next, it.at(1), 1, third).waitFor();
    it.win.unlock(it.next);
    int[] there = it.read(it.rank, 3 * count);
    for (int i = 0; i < count; i++) {
      int sum = from[2 * i] + from[i];
      assertTrue(old[2 * i] == from[2 * i] && old[2 * i + 1] == 0 && back[i] == sum);
      assertTrue(there[3 * i] == 0 && there[3 * i + 1] == sum && there[3 * i + 2] == 0);
    }
  }

  /** These pairs have a gap inside, so runs and elements end in different places. */
  private static void pairs(Exposed it) throws Exception {
    int count = 3000;
    ByteBuffer pairs = MPI.newByteBuffer(8 * count);
    for (int i = 0; i < count; i++) {
      pairs.putShort(8 * i, (short) (i % it.size == it.rank ? 9 : 1)).putInt(8 * i + 4, it.rank);
    }
    it.win.fence(0);
    it.win.accumulate(pairs, count, MPI.SHORT_INT, 0, 0, count, MPI.SHORT_INT, MPI.MAXLOC);
    it.win.fence(0);
    it.win.get(pairs, 8 * count, MPI.BYTE, 0, 0, 8 * count, MPI.BYTE);
    it.win.fence(0);
    for (int i = 0; i < count; i++) {
      assertTrue(pairs.getShort(8 * i) == 9 && pairs.getInt(8 * i + 4) == i % it.size);
    }
  }

  /** A counter is raised by swaps, fetches and accumulates at once, and by its owner too. */
  private static void atomics(Exposed it) throws Exception {
    IntBuffer one = direct(1);
    IntBuffer seen = direct(0);
    it.win.lockAll(0);
    for (int round = 0; round < 100; round++) {
      it.win.accumulate(one, 1, MPI.INT, 0, 0, 1, MPI.INT, MPI.SUM);
      it.win.fetchAndOp(one, seen, MPI.INT, 0, 0, MPI.SUM);
      it.win.flush(0);
      int guess;
      do {
        guess = seen.get(0);
        it.win.compareAndSwap(direct(guess + 1), direct(guess), seen, MPI.INT, 0, 0);
        it.win.flushAll();
      } while (seen.get(0) != guess);
    }
    it.win.unlockAll();
    assertEquals(it.read(0, 1)[0], 300 * it.size);
  }

  private static void order(Exposed it) throws Exception {
    IntBuffer all = direct(ramp(INTS, 0));
    IntBuffer seen = direct(0);
    int last = it.at(INTS - 1);
    it.win.lockAll(MPI.MODE_NOCHECK);
    it.win.accumulate(all, INTS, MPI.INT, it.next, 0, INTS, MPI.INT, MPI.REPLACE);
    for (int i = 0; i < 300; i++) {
      it.win.accumulate(direct(i), 1, MPI.INT, it.next, last, 1, MPI.INT, MPI.REPLACE);
    }
    it.win.rAccumulate(new int[] {2}, 1, MPI.INT, it.next, last, 1, MPI.INT, MPI.PROD).free();
    it.win.fetchAndOp(null, seen, MPI.INT, it.next, last, MPI.NO_OP);
    it.win.unlockAll();
    assertEquals(seen.get(0), 598);
  }

  private static void threads(Exposed it) throws Exception {
    Callable<Integer> adder =
        () -> {
          for (int i = 0; i < 50; i++) {
            it.win.accumulate(direct(1), 1, MPI.INT, it.next, 0, 1, MPI.INT, MPI.SUM);
            it.win.flush(it.next);
          }
          return 0;
        };
    ExecutorService pool = Executors.newFixedThreadPool(3);
    it.win.lockAll(0);
    for (Future<Integer> done : pool.invokeAll(List.of(adder, adder, adder))) {
      done.get();
    }
    pool.shutdown();
    it.win.unlockAll();
    assertEquals(it.read(it.rank, 1)[0], 150);
  }

  private static void bounds(Exposed it) throws Exception {
    Win win = it.win;
    int to = it.next;
    int last = it.at(INTS - 1);
    IntBuffer two = direct(5, 6);
    Datatype backwards = Datatype.createVector(2, 1, -1, MPI.INT);
    backwards.commit();
    win.lockAll(0);
    refused(MPI.ERR_DISP, "outside", () -> win.put(two, 2, MPI.INT, to, last, 2, MPI.INT));
    refused(MPI.ERR_DISP, "outside", () -> win.rPut(two, 2, MPI.INT, to, 0, 1, backwards));
    refused(MPI.ERR_DISP, "-1", () -> win.get(two, 1, MPI.INT, to, -1, 1, MPI.INT));
    refused(
        MPI.ERR_DISP,
        "outside",
        () -> win.fetchAndOp(two, two, MPI.INT, to, Integer.MAX_VALUE, MPI.SUM));
    refused(MPI.ERR_RANK, "target", () -> win.put(two, 1, MPI.INT, it.size, 0, 1, MPI.INT));
    refused(MPI.ERR_TRUNCATE, "8 bytes", () -> win.put(two, 2, MPI.INT, to, 0, 1, MPI.INT));
    refused(MPI.ERR_COUNT, "-1", () -> win.put(two, 1, MPI.INT, to, 0, -1, MPI.INT));
    refused(
        MPI.ERR_BUFFER,
        "read-only",
        () -> win.get(two.asReadOnlyBuffer(), 1, MPI.INT, to, 0, 1, MPI.INT));
    refused(
        MPI.ERR_OP, "NO_OP", () -> win.accumulate(two, 1, MPI.INT, to, 0, 1, MPI.INT, MPI.NO_OP));
    assertThrows(
        IndexOutOfBoundsException.class, () -> win.put(two, 3, MPI.INT, to, 0, 3, MPI.INT));
    assertThrows(
        IllegalArgumentException.class, () -> win.put(two, 1, MPI.INT, to, 0, 1, MPI.FLOAT));
    win.put(two, 2, MPI.INT, to, last, 1, backwards);
    win.unlockAll();
    int[] expected = new int[INTS];
    expected[INTS - 1] = 5;
    expected[INTS - 2] = 6;
    assertTrue(Arrays.equals(it.read(it.rank, INTS), expected));
  }

  private static void epochs(Exposed it) throws Exception {
    Win win = it.win;
    IntBuffer one = direct(1);
    int sync = MPI.ERR_RMA_SYNC;
    refused(sync, "no epoch", () -> win.put(one, 1, MPI.INT, 0, 0, 1, MPI.INT));
    refused(sync, "not locked", () -> win.unlock(0));
    refused(sync, "not locked", () -> win.flush(0));
    refused(sync, "no rank is locked", win::flushAll);
    refused(sync, "lockAll", win::unlockAll);
    refused(sync, "start", win::complete);
    refused(sync, "post", win::waitFor);
    refused(MPI.ERR_LOCKTYPE, "7", () -> win.lock(7, 0, 0));
    refused(MPI.ERR_ASSERT, "64", () -> win.fence(64));
    win.lock(MPI.LOCK_SHARED, 0, 0);
    refused(sync, "already", () -> win.lock(MPI.LOCK_SHARED, 0, 0));
    refused(sync, "unlock", () -> win.fence(0));
    refused(sync, "unlock", win::free);
    win.unlock(0);
    win.fence(0);
    win.get(one, 1, MPI.INT, 0, 0, 1, MPI.INT);
    refused(sync, "fence", () -> win.lockAll(0));
    win.fence(MPI.MODE_NOSUCCEED);
    refused(sync, "no epoch", () -> win.get(one, 1, MPI.INT, 0, 0, 1, MPI.INT));
  }
}
