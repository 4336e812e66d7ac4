package tutti.tests.behaviour;

import static org.testng.Assert.assertTrue;
import static tutti.tests.behaviour.Ints.assertInts;
import static tutti.tests.behaviour.Ints.blank;
import static tutti.tests.behaviour.Ints.filled;
import static tutti.tests.behaviour.Ints.ramp;
import static tutti.tests.behaviour.World.LARGE;
import static tutti.tests.behaviour.World.PEER;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.SIZE;
import static tutti.tests.behaviour.World.WORLD;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import mpi.Comm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Op;
import mpi.Request;
import tutti.tests.launch.Case;

/** Several threads in the library at once, at {@code THREAD_MULTIPLE}. Two ranks. */
final class Threads {
  private static final int THREADS = 4;

  private Threads() {}

  interface Work {
    void run(int thread) throws Exception;
  }

  /** Reports the first failure at once, since the other threads may then wait for ever. */
  static void together(int threads, Work work) throws Exception {
    CyclicBarrier start = new CyclicBarrier(threads);
    BlockingQueue<Optional<Throwable>> failures = new LinkedBlockingQueue<>();
    for (int i = 0; i < threads; i++) {
      int thread = i;
      Runnable body =
          () -> {
            try {
              start.await();
              work.run(thread);
              failures.add(Optional.empty());
            } catch (Throwable e) {
              failures.add(Optional.of(e));
            }
          };
      new Thread(body).start();
    }
    for (int i = 0; i < threads; i++) {
      Optional<Throwable> failure = failures.take();
      if (failure.isPresent()) {
        throw new ExecutionException(failure.get());
      }
    }
  }

  private interface CommWork {
    void run(int thread, Intracomm own) throws Exception;
  }

  private static void eachWithItsOwnCommunicator(CommWork work) throws Exception {
    Intracomm[] comms = new Intracomm[THREADS];
    for (int i = 0; i < THREADS; i++) {
      comms[i] = WORLD.dup();
    }
    together(THREADS, thread -> work.run(thread, comms[thread]));
    for (Comm comm : comms) {
      comm.free();
    }
  }

  private static void exchange(int thread, int round) throws MPIException {
    int count = round % 25 == 0 ? 70_000 : round % 7;
    Ints kind = List.of(Ints.values()).get(round % 3);
    Object to = kind.of(blank(count));
    Request receive = WORLD.iRecv(to, count, MPI.INT, PEER, thread);
    SendMode mode = round % 2 == 0 ? SendMode.STANDARD : SendMode.SYNCHRONOUS;
    mode.calls(kind.of(ramp(count, round * thread))).get(0).send(count, MPI.INT, PEER, thread);
    Matching.assertStatus(receive.waitStatus(), PEER, thread, count);
    assertInts(to, ramp(count, round * thread));
  }

  private static void reduce(Intracomm comm, Op op, int thread, int round) throws MPIException {
    int count = round % 25 == 0 ? 70_000 : 3;
    int[] sums = filled(count, round + thread);
    if (round % 2 == 0) {
      comm.allReduce(sums, count, MPI.INT, op);
    } else {
      comm.iAllReduce(sums, count, MPI.INT, op).waitFor();
    }
    assertInts(sums, filled(count, SIZE * (round + thread)));
    int[] root = {RANK, thread};
    comm.bcast(root, 2, MPI.INT, round % SIZE);
    assertInts(root, round % SIZE, thread);
  }

  private static void derive(Intracomm parent, int thread, int round) throws MPIException {
    Intracomm child =
        switch (round % 4) {
          case 0 -> parent.dup();
          case 1 -> parent.split(0, 0);
          case 2 -> WORLD.createGroup(WORLD.getGroup(), thread);
          default -> parent.iDup();
        };
    if (child.getRequest() != null) {
      child.getRequest().waitFor();
    }
    reduce(child, MPI.SUM, thread, round + 1);
    Communicators.assertMembersAndFree(child, 0, 1);
  }

  @Case
  static void pointToPointOnOneCommunicator() throws Exception {
    together(
        THREADS,
        thread -> {
          for (int round = 0; round < 200; round++) {
            exchange(thread, round);
          }
        });
  }

  @Case
  static void collectivesSharingOneUserOperation() throws Exception {
    Op shared = new Op(new Reductions.OnArrays(), true);
    eachWithItsOwnCommunicator(
        (thread, own) -> {
          for (int round = 0; round < 100; round++) {
            reduce(own, round % 3 == 0 ? shared : MPI.SUM, thread, round);
          }
        });
  }

  @Case
  static void messagesCollectivesAndCreationAtOnce() throws Exception {
    eachWithItsOwnCommunicator(
        (thread, own) -> {
          for (int round = 0; round < 60; round++) {
            switch ((round + thread) % 3) {
              case 0 -> exchange(thread, round);
              case 1 -> reduce(own, MPI.SUM, thread, round);
              default -> derive(own, thread, round);
            }
          }
        });
  }

  @Case
  static void blockedReceiveIsServedByAnotherThread() throws Exception {
    for (int count : new int[] {1, LARGE}) {
      int[] to = blank(count);
      together(
          2,
          thread -> {
            if (thread == 0) {
              WORLD.recv(to, count, MPI.INT, RANK, 0);
            } else {
              Thread.sleep(20);
              System.gc(); // Would wait for ever if the receiver kept its array pinned.
              WORLD.barrier();
              WORLD.sSend(ramp(count, 1), count, MPI.INT, RANK, 0);
            }
          });
      assertInts(to, ramp(count, 1));
    }
  }

  @Case
  static void blockedCollectiveLetsOtherThreadsWork() throws Exception {
    int[] sums = filled(LARGE, 1);
    together(
        2 - RANK,
        thread -> {
          if (thread == 1) {
            Thread.sleep(20);
            System.gc();
            WORLD.sSend(null, 0, MPI.INT, 1, 0);
            return;
          }
          if (RANK == 1) {
            WORLD.recv(null, 0, MPI.INT, 0, 0);
          }
          WORLD.allReduce(sums, LARGE, MPI.INT, MPI.SUM);
        });
    assertInts(sums, filled(LARGE, 2));
  }

  @Case
  static void blockedWaitIsEndedByAnotherThreadsCancel() throws Exception {
    Request receive = WORLD.iRecv(new int[1], 1, MPI.INT, PEER, 0);
    together(
        2,
        thread -> {
          if (thread == 0) {
            assertTrue(receive.waitStatus().isCancelled());
          } else {
            Thread.sleep(20);
            receive.cancel();
          }
        });
  }

  @Case
  static void matchedProbesShareOutMessagesExactlyOnce() throws Exception {
    int each = 50;
    int[] seen = new int[each * THREADS];
    Request[] sends = new Request[seen.length];
    for (int i = 0; i < sends.length; i++) {
      sends[i] = WORLD.iSend(filled(i + 1, i), i + 1, MPI.INT, PEER, 0);
    }
    together(
        THREADS,
        thread -> {
          Message message = new Message();
          for (int i = 0; i < each; i++) {
            int[] to = new int[message.mProbe(PEER, 0, WORLD).getCount(MPI.INT)];
            message.mRecv(to, to.length, MPI.INT);
            assertInts(to, filled(to.length, to.length - 1));
            seen[to[0]]++;
          }
        });
    Request.waitAll(sends);
    assertInts(seen, filled(seen.length, 1));
  }

  @Case
  static void interruptedThreadFinishesItsCallAndKeepsTheFlag() throws Exception {
    if (RANK == 1) {
      Thread.sleep(20);
    }
    Thread.currentThread().interrupt();
    Bounds.assertCollectivesStillWork();
    assertTrue(Thread.interrupted());
  }
}
