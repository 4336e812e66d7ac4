package tutti.tests.gpu;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static tutti.tests.gpu.Buckets.COUNT;
import static tutti.tests.gpu.DeviceInts.WORLD;
import static tutti.tests.gpu.DeviceInts.assertHolds;
import static tutti.tests.gpu.DeviceInts.holding;
import static tutti.tests.gpu.DeviceInts.rank;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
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

/** Each path follows the program's streams, and goes on while the program is outside MPI. */
@Unchecked("the check holds a collective until the program's next call")
public final class OverlapTest {
  private static final int RANKS = 2;

  private static Launch launch(String path, String mode) {
    Launch launch = DirectJob.of(OverlapTest.class, Mocks.CUDA, RANKS).args(mode);
    return DirectJob.withNccl(launch, Mocks.CUDA)
        .parameter("coll_gpu_paths", path)
        .parameter("coll_gpu_ipc_size", "1m")
        .parameter("coll_gpu_min_size", "64k");
  }

  @DataProvider
  Object[] paths() {
    return new Object[] {"nccl", "ipc", "pipeline", "plan"};
  }

  @Test(dataProvider = "paths")
  public void onEachPath(String path) throws IOException {
    DirectJob job = DirectJob.runCases(launch(path, path));
    // The world says so once, and so do the buckets.
    String[] taken = new String[1 + 14 + (path.equals("nccl") ? 1 : 0)];
    Arrays.fill(taken, path);
    job.assertPaths(taken);
  }

  @Test
  public void aFailureAfterACallHasCompletedEndsTheJob() {
    launch("nccl", "fail")
        .env(Mocks.FAULTS, "1:nccl_kernel@1=2")
        .run()
        .assertFailure()
        .assertStderrContains("its allReduce on a stream failed after it had completed");
  }

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    if (args[0].equals("fail")) {
      DeviceBuffer buffer = holding(new int[COUNT]).onStream(ProgramStream.create().handle());
      WORLD.allReduce(buffer, COUNT, MPI.INT, MPI.SUM);
    } else {
      Cases cases = new Cases().addAll(OverlapTest.class);
      if (args[0].equals("nccl")) {
        cases.add("on a stream", OverlapTest::neitherSideWaitsOnTheHost);
      }
      cases.run();
    }
    MPI.Finalize();
  }

  @Case
  static void aCallFollowsTheDefaultStreamOrTheOneNamed() throws Exception {
    for (ProgramStream stream : List.of(ProgramStream.legacy(), ProgramStream.create())) {
      try (DeviceBuffer whole = holding(new int[COUNT])) {
        DeviceBuffer buffer = stream.handle() == 0 ? whole : whole.onStream(stream.handle());
        stream.upload(Buckets.terms(rank(), 1), buffer);
        WORLD.allReduce(buffer, COUNT, MPI.INT, MPI.SUM);
        assertHolds(buffer, Buckets.sums(RANKS, 1));
      }
    }
  }

  @Case
  static void iAllReduceCompletesWithNoFurtherCall() throws Exception {
    ProgramStream stream = ProgramStream.legacy();
    try (DeviceBuffer buffer = holding(new int[COUNT])) {
      Runnable open = stream.gate();
      stream.upload(Buckets.terms(rank(), 2), buffer);
      Thread.sleep(50L * rank());
      Request request = WORLD.iAllReduce(buffer, COUNT, MPI.INT, MPI.SUM);
      open.run();
      while (!Arrays.equals(ProgramStream.peek(buffer), Buckets.sums(RANKS, 2))) {
        Thread.sleep(1);
      }
      request.waitFor();
    }
  }

  @Case
  static void aSmallCallDoesNotWaitForTheProgramAsItStarts() throws Exception {
    ProgramStream stream = ProgramStream.legacy();
    try (DeviceBuffer buffer = holding(0)) {
      Runnable open = stream.gate();
      stream.fill(buffer, 21);
      Request request = WORLD.iAllReduce(buffer, 1, MPI.INT, MPI.SUM);
      open.run();
      request.waitFor();
      assertHolds(buffer, 42);
    }
  }

  @Case
  static void fourteenBucketsAllTakeThePathInAnyOrder() throws MPIException {
    try (Buckets buckets = new Buckets(14)) {
      buckets.step();
      buckets.fill();
      for (int turn = 0; turn < 14; turn++) {
        buckets.requests[rank() == 0 ? turn : 13 - turn].start();
      }
      Request.waitAll(buckets.requests);
      buckets.assertSummed();
    }
  }

  /** The stream is shut until all calls have completed, and their buffer is closed. */
  private static void neitherSideWaitsOnTheHost() throws Exception {
    ProgramStream stream = ProgramStream.create();
    try (DeviceBuffer sums = holding(new int[COUNT]);
        DeviceBuffer result = holding(new int[COUNT])) {
      Runnable open;
      try (DeviceBuffer whole = holding(new int[COUNT])) {
        DeviceBuffer buffer = whole.onStream(stream.handle());
        Prequest persistent = WORLD.allReduceInit(buffer, COUNT, MPI.INT, MPI.SUM);
        open = stream.gate();
        stream.upload(Buckets.terms(rank(), 3), buffer);
        WORLD.iAllReduce(buffer, COUNT, MPI.INT, MPI.SUM).waitFor();
        for (int run = 0; run < 3; run++) {
          persistent.start();
          persistent.waitFor();
        }
        persistent.free();
        WORLD.allReduce(buffer, sums.onStream(stream.handle()), COUNT, MPI.INT, MPI.SUM);
      }
      stream.copy(sums, result);
      assertFalse(stream.isIdle());
      open.run();
      stream.synchronize();
      int[] expected = Arrays.stream(Buckets.sums(RANKS, 3)).map(sum -> sum << 4).toArray();
      assertEquals(ProgramStream.peek(result), expected);
    }
  }
}
