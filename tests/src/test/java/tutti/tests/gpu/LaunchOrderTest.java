package tutti.tests.gpu;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;
import static tutti.tests.gpu.Buckets.COUNT;
import static tutti.tests.gpu.DeviceInts.WORLD;
import static tutti.tests.gpu.DeviceInts.assertHolds;
import static tutti.tests.gpu.DeviceInts.holding;
import static tutti.tests.gpu.DeviceInts.rank;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.gpu.DeviceBuffer;
import tutti.tests.launch.Case;
import tutti.tests.launch.Cases;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Unchecked;

/** What path nccl exchanges on the host, and that ranks may still start calls in any order. */
@Unchecked("it counts operations, and makes calls fail")
public final class LaunchOrderTest {
  private static final int RANKS = 3;

  private interface Call {
    void run() throws Exception;
  }

  @DataProvider
  Object[] cases() {
    return new Object[] {Exchanges.class, Orders.class, Stalls.class, Failures.class};
  }

  @Test(dataProvider = "cases")
  public void onThreeRanks(Class<?> cases) throws IOException {
    Launch launch = DirectJob.of(LaunchOrderTest.class, Mocks.CUDA, RANKS).args(cases.getName());
    launch.parameter("coll_gpu_min_size", "64k").env("NCCL_MOCK_VERSION", "22300");
    DirectJob job = DirectJob.runCases(DirectJob.withNccl(launch, Mocks.CUDA));
    job.assertWarnings();
    assertEquals(job.count("ncclCommAbort"), job.count("ncclCommInitRankConfig"));
  }

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    WORLD.setErrhandler(MPI.ERRORS_RETURN);
    new Cases().addAll(Class.forName(args[0])).run();
    MPI.Finalize();
  }

  private static void allReduce(Intracomm comm) throws MPIException {
    try (DeviceBuffer buffer = holding(Buckets.terms(comm.getRank(), 7))) {
      comm.allReduce(buffer, COUNT, MPI.INT, MPI.SUM);
      assertHolds(buffer, Buckets.sums(comm.getSize(), 7));
    }
  }

  static final class Exchanges {
    private Exchanges() {}

    private static long exchangesOf(Call call) throws Exception {
      long before = Buckets.operations();
      call.run();
      return Buckets.operations() - before - 1;
    }

    @Case
    static void aRepeatedCollectiveMakesOne() throws Exception {
      Intracomm comm = WORLD.dup();
      int[] counts = {COUNT, COUNT, COUNT};
      int[] at = {0, COUNT, 2 * COUNT};
      try (DeviceBuffer all = holding(new int[RANKS * COUNT]);
          DeviceBuffer to = holding(new int[RANKS * COUNT])) {
        for (Call call :
            List.<Call>of(
                () -> comm.allReduce(all, COUNT, MPI.INT, MPI.SUM),
                () -> comm.iAllReduce(all, to, 2 * COUNT, MPI.FLOAT, MPI.SUM).waitFor(),
                () -> comm.bcast(all, COUNT, MPI.INT, 1),
                () -> comm.reduce(all, to, COUNT, MPI.INT, MPI.MAX, 2),
                () -> comm.allGather(all, COUNT, MPI.INT),
                () -> comm.reduceScatterBlock(all, to, COUNT, MPI.INT, MPI.SUM),
                () -> comm.allToAllv(all, counts, at, MPI.INT, to, counts, at, MPI.INT))) {
          call.run();
          long launches = Mocks.calls("nccl_kernel");
          assertEquals(exchangesOf(call), 1);
          assertEquals(Mocks.calls("nccl_kernel"), launches + 1);
        }
      }
      comm.free();
    }

    @Case
    static void smallCallsSoonStopExchanging() throws Exception {
      Intracomm comm = WORLD.dup();
      allReduce(comm);
      for (int call = 0; call < 12; call++) {
        int[] one = {1};
        assertEquals(exchangesOf(() -> comm.allReduce(one, 1, MPI.INT, MPI.SUM)), call < 8 ? 1 : 0);
        assertEquals(one[0], RANKS);
      }
      comm.free();
    }

    @Case
    static void aRankWithASmallCountFailsAllWhetherOrNotTheCallIsRepeated() throws Exception {
      for (boolean repeated : new boolean[] {true, false}) {
        Intracomm comm = WORLD.dup();
        if (repeated) {
          allReduce(comm);
        }
        try (DeviceBuffer buffer = holding(new int[COUNT])) {
          int count = rank() == 1 ? 3 : COUNT;
          expectThrows(MPIException.class, () -> comm.allReduce(buffer, count, MPI.INT, MPI.SUM));
        }
        allReduce(comm);
        comm.free();
      }
    }

    @Case
    static void fourteenPersistentOnesShareACommunicatorAndMakeNone() throws Exception {
      long communicators = Mocks.calls("ncclCommInitRankConfig");
      try (Buckets buckets = new Buckets(14)) {
        buckets.warmUp();
        long launches = Mocks.calls("ncclAllReduce");
        for (int step = 0; step < 3; step++) {
          assertEquals(buckets.step(), 0);
          allReduce(buckets.comm);
        }
        assertEquals(Mocks.calls("ncclAllReduce"), launches + 3 * 15);
      }
      assertEquals(Mocks.calls("ncclCommInitRankConfig"), communicators + 1);
    }

    @Case
    static void aMisalignedOperandOnOneRankSendsAllElsewhere() throws Exception {
      Intracomm comm = WORLD.dup();
      allReduce(comm);
      long launches = Mocks.calls("ncclAllReduce");
      try (DeviceBuffer whole = DeviceBuffer.allocate(4L * COUNT + 2)) {
        DeviceBuffer buffer = whole.slice(rank() == 1 ? 2 : 0, 4L * COUNT);
        buffer.copyFrom(Buckets.terms(rank(), 1));
        comm.allReduce(buffer, COUNT, MPI.INT, MPI.SUM);
        assertHolds(buffer, Buckets.sums(RANKS, 1));
      }
      assertEquals(Mocks.calls("ncclAllReduce"), launches);
      allReduce(comm);
      assertEquals(Mocks.calls("ncclAllReduce"), launches + 1);
      comm.free();
    }
  }

  static final class Orders {
    private Orders() {}

    /** Steps in the usual order, which let ranks launch ahead, alternate with shuffled ones. */
    @Case
    static void eachRankStartsInAnOrderOfItsOwn() throws Exception {
      Random own = new Random(rank());
      try (Buckets buckets = new Buckets(4)) {
        for (int round = 0; round < 4; round++) {
          buckets.warmUp();
          for (int step = 0; step < 3; step++) {
            List<Integer> order = new ArrayList<>(IntStream.rangeClosed(0, 4).boxed().toList());
            if (rank() != round) {
              Collections.shuffle(order, own);
            }
            startAndWait(buckets, order, own);
          }
        }
      }
    }

    /** The number after the last bucket's stands for a call that is not persistent. */
    private static void startAndWait(Buckets buckets, List<Integer> order, Random own)
        throws Exception {
      buckets.fill();
      List<Request> started = new ArrayList<>(List.of(buckets.requests));
      try (DeviceBuffer other = holding(Buckets.terms(rank(), 5))) {
        for (int bucket : order) {
          if (bucket < buckets.requests.length) {
            buckets.requests[bucket].start();
          } else {
            started.add(buckets.comm.iAllReduce(other, COUNT, MPI.INT, MPI.SUM));
          }
          Thread.sleep(own.nextInt(3));
        }
        Request.waitAll(started.toArray(Request[]::new));
        assertHolds(other, Buckets.sums(RANKS, 5));
      }
      buckets.assertSummed();
    }

    @Case
    static void aSecondCommunicatorJoinsIn() throws Exception {
      try (Buckets buckets = new Buckets(3)) {
        buckets.warmUp();
        Intracomm pair = WORLD.split(rank() == 0 ? 0 : 1, 0);
        for (int step = 0; step < 4; step++) {
          buckets.fill();
          if (rank() == 1) {
            allReduce(pair);
          }
          Prequest.startAll(buckets.requests);
          if (rank() == 2) {
            allReduce(pair);
          }
          Request.waitAll(buckets.requests);
          buckets.assertSummed();
        }
        pair.free();
      }
    }
  }

  /** In each case one rank needs a call that the others have queued behind one it has not begun. */
  static final class Stalls {
    private Stalls() {}

    @Case
    static void aRankWaitsForTheSecondBucketBeforeItStartsTheFirst() throws Exception {
      try (Buckets buckets = new Buckets(2)) {
        buckets.warmUp();
        buckets.fill();
        for (int turn = 0; turn < 2; turn++) {
          Prequest request = buckets.requests[rank() == 2 ? 1 - turn : turn];
          request.start();
          if (rank() == 2) {
            request.waitFor();
          }
        }
        Request.waitAll(buckets.requests);
        buckets.assertSummed();
        buckets.warmUp();
      }
    }

    @Case
    static void aRankMakesABlockingCallBeforeItStartsTheBucket() throws Exception {
      try (Buckets buckets = new Buckets(1)) {
        buckets.warmUp();
        buckets.fill();
        if (rank() != 1) {
          buckets.requests[0].start();
        }
        allReduce(buckets.comm);
        if (rank() == 1) {
          buckets.requests[0].start();
        }
        buckets.requests[0].waitFor();
        buckets.assertSummed();
      }
    }

    @Case
    static void aRankMakesABlockingCallOnAnotherCommunicatorFirst() throws Exception {
      Intracomm first = WORLD.dup();
      Intracomm second = WORLD.dup();
      allReduce(first);
      allReduce(second);
      try (DeviceBuffer buffer = holding(Buckets.terms(rank(), 2))) {
        if (rank() == 0) {
          allReduce(second);
        }
        Request request = first.iAllReduce(buffer, COUNT, MPI.INT, MPI.SUM);
        if (rank() != 0) {
          allReduce(second);
        }
        request.waitFor();
        assertHolds(buffer, Buckets.sums(RANKS, 2));
      }
      first.free();
      second.free();
    }
  }

  static final class Failures {
    private Failures() {}

    @Case
    static void aRunWithoutAnExchangeFailsOnAllAndTheNextGoesElsewhere() throws Exception {
      for (String fault : List.of("1:nccl_kernel@1=2", "2:ncclAllReduce@1=2")) {
        try (Buckets buckets = new Buckets(1)) {
          buckets.warmUp();
          Mocks.set(Mocks.FAULTS, fault);
          buckets.requests[0].start();
          MPIException error = expectThrows(MPIException.class, buckets.requests[0]::waitFor);
          String culprit = fault.substring(0, 1);
          String text = culprit.equals("" + rank()) ? "unhandled system error" : "rank " + culprit;
          assertTrue(error.getMessage().contains(text), error.getMessage());
          Mocks.set(Mocks.FAULTS, "");
          assertTrue(buckets.step() > 0);
        }
      }
    }

    @Case
    static void aRankThatStartsAfterThePeersHaveFailedFailsToo() throws Exception {
      try (Buckets buckets = new Buckets(1)) {
        buckets.warmUp();
        Mocks.set(Mocks.FAULTS, "1:ncclAllReduce@1=2");
        long aborts = Mocks.calls("ncclCommAbort");
        while (rank() == 0 && Mocks.calls("ncclCommAbort") == aborts) {
          WORLD.iProbe(1, 0);
        }
        buckets.requests[0].start();
        expectThrows(MPIException.class, buckets.requests[0]::waitFor);
        Mocks.set(Mocks.FAULTS, "");
        assertTrue(buckets.step() > 0);
      }
    }

    @Case
    static void aClosedBufferOnOneRankFailsAll() throws Exception {
      try (Buckets buckets = new Buckets(1)) {
        buckets.warmUp();
        if (rank() == 2) {
          buckets.buffers[0].close();
        }
        buckets.requests[0].start();
        MPIException error = expectThrows(MPIException.class, buckets.requests[0]::waitFor);
        assertEquals(error.getMessage().contains("closed"), rank() == 2, error.getMessage());
        allReduce(buckets.comm);
      }
    }
  }
}
