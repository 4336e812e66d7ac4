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
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.gpu.DeviceBuffer;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Unchecked;

/** Legal programs, and failures, that path nccl must survive. */
@Unchecked("it counts operations, and makes calls fail")
public final class LaunchFaultsTest {
  @DataProvider
  Object[] programs() {
    return new Object[] {
      "closeAfterStart",
      "setUpAfterStart",
      "stragglers",
      "slowDevice",
      "streamOverlap",
      "emptyRank",
      "threads",
      "synchroniseAfterStart"
    };
  }

  @Test(dataProvider = "programs", groups = "full")
  public void onTwoRanks(String program) throws IOException {
    Launch launch =
        DirectJob.withNccl(DirectJob.of(LaunchFaultsTest.class, Mocks.CUDA, 2), Mocks.CUDA)
            .parameter("coll_gpu_min_size", "64k")
            .parameter("coll_gpu_ipc_size", "1m")
            .parameter("coll_gpu_nccl_ahead", !program.startsWith("synchronise"))
            .env("NCCL_MOCK_VERSION", "22300")
            .env("GPU_MOCK_SYNCHRONIZES", program.endsWith("AfterStart") ? "1" : "0")
            .timeout(Duration.ofMinutes(2));
    DirectJob.run(launch, program);
  }

  public static void main(String[] args) throws Exception {
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    WORLD.setErrhandler(MPI.ERRORS_RETURN);
    LaunchFaultsTest.class.getDeclaredMethod(args[0]).invoke(null);
    MPI.Finalize();
  }

  private static void allReduce() throws MPIException {
    try (DeviceBuffer buffer = holding(Buckets.terms(rank(), 7))) {
      WORLD.allReduce(buffer, COUNT, MPI.INT, MPI.SUM);
      assertHolds(buffer, Buckets.sums(2, 7));
    }
  }

  /** Rank 0 frees unrelated memory between its start and the message that rank 1 starts after. */
  static void closeAfterStart() throws Exception {
    try (Buckets buckets = new Buckets(1)) {
      buckets.warmUp();
      buckets.fill();
      DeviceBuffer other = DeviceBuffer.allocate(16);
      if (rank() == 0) {
        buckets.requests[0].start();
        Thread.sleep(200);
        other.close();
        WORLD.send(new int[1], 1, MPI.INT, 1, 0);
      } else {
        WORLD.recv(new int[1], 1, MPI.INT, 0, 0);
        buckets.requests[0].start();
      }
      buckets.requests[0].waitFor();
      buckets.assertSummed();
    }
  }

  /** With launching ahead off, nothing runs on the device until all ranks have started. */
  static void synchroniseAfterStart() throws Exception {
    try (Buckets buckets = new Buckets(1)) {
      for (int step = 0; step < 3; step++) {
        assertTrue(buckets.step() > 0);
      }
    }
  }

  /** Each thread has a communicator, and ends right after it has started its last call. */
  static void threads() throws Exception {
    List<FutureTask<Request>> tasks = new ArrayList<>();
    List<DeviceBuffer> buffers = new ArrayList<>();
    for (int thread = 0; thread < 3; thread++) {
      Intracomm comm = WORLD.dup();
      DeviceBuffer buffer = holding(new int[COUNT]);
      int number = thread;
      buffers.add(buffer);
      tasks.add(
          new FutureTask<>(
              () -> {
                for (int call = 0; call < 20; call++) {
                  buffer.copyFrom(Buckets.terms(rank(), 10 * call + number));
                  comm.allReduce(buffer, COUNT, MPI.INT, MPI.SUM);
                  assertHolds(buffer, Buckets.sums(2, 10 * call + number));
                }
                buffer.copyFrom(Buckets.terms(rank(), number));
                return comm.iAllReduce(buffer, COUNT, MPI.INT, MPI.SUM);
              }));
    }
    tasks.forEach(task -> new Thread(task).start());
    for (int thread = 0; thread < tasks.size(); thread++) {
      tasks.get(thread).get().waitFor();
      assertHolds(buffers.get(thread), Buckets.sums(2, thread));
    }
  }

  /** The first call that NCCL lacks loads Tutti's kernels. */
  static void setUpAfterStart() throws Exception {
    try (Buckets buckets = new Buckets(1);
        DeviceBuffer other = holding(new int[COUNT])) {
      buckets.warmUp();
      buckets.fill();
      if (rank() == 0) {
        buckets.requests[0].start();
        Thread.sleep(200);
      }
      buckets.comm.allReduce(other, COUNT, MPI.FLOAT, MPI.MAX);
      if (rank() == 1) {
        buckets.requests[0].start();
      }
      buckets.requests[0].waitFor();
      buckets.assertSummed();
    }
  }

  /** Both ranks keep one order throughout. Rank 1 is late six times, each after a quiet spell. */
  static void stragglers() throws Exception {
    try (DeviceBuffer first = holding(new int[COUNT]);
        DeviceBuffer second = holding(new int[COUNT])) {
      Intracomm dup = WORLD.dup();
      dup.allReduce(second, COUNT, MPI.INT, MPI.SUM);
      allReduce();
      int[] dearer = new int[6];
      for (int late = 0; late < dearer.length; late++) {
        WORLD.barrier();
        Thread.sleep(250L * rank());
        Request.waitAll(
            new Request[] {
              WORLD.iAllReduce(first, COUNT, MPI.INT, MPI.SUM),
              dup.iAllReduce(second, COUNT, MPI.INT, MPI.SUM)
            });
        for (int call = 0; call < 200; call++) {
          long before = Buckets.operations();
          WORLD.allReduce(first, COUNT, MPI.INT, MPI.SUM);
          dearer[late] += Buckets.operations() - before > 2 ? 1 : 0;
        }
      }
      assertTrue(dearer[5] <= 64, "calls with several exchanges: " + Arrays.toString(dearer));
    }
  }

  /** Both ranks keep one order, and the device has two seconds of the program's work queued. */
  static void slowDevice() throws Exception {
    try (Buckets buckets = new Buckets(1);
        DeviceBuffer other = holding(new int[COUNT])) {
      buckets.comm.allReduce(other, COUNT, MPI.INT, MPI.SUM);
      buckets.warmUp();
      long launches = Mocks.calls("ncclAllReduce");
      Runnable open = ProgramStream.legacy().gate();
      buckets.requests[0].start();
      Request request = buckets.comm.iAllReduce(other, COUNT, MPI.INT, MPI.SUM);
      long before = Buckets.operations();
      Thread.sleep(2000);
      long exchanges = Buckets.operations() - before;
      open.run();
      request.waitFor();
      buckets.requests[0].waitFor();
      // A rank that is slow to launch the bucket may begin the retries, which back off.
      assertTrue(exchanges <= 40, exchanges + " exchanges");
      assertEquals(Mocks.calls("ncclAllReduce"), launches + 2);
    }
  }

  /** Work that follows an iAllReduce on its stream, before the wait, need not wait for it. */
  static void streamOverlap() throws Exception {
    allReduce();
    ProgramStream stream = ProgramStream.create();
    DeviceBuffer other = holding(0);
    DeviceBuffer bucket = holding(new int[COUNT]).onStream(stream.handle());
    Runnable open = rank() == 1 ? stream.gate() : () -> {};
    Request request = WORLD.iAllReduce(bucket, COUNT, MPI.INT, MPI.SUM);
    Thread.sleep(1000);
    if (rank() == 0) {
      stream.fill(other, 1);
      stream.synchronize();
    }
    WORLD.barrier();
    open.run();
    request.waitFor();
  }

  /** No call names a stream, so an error must reach the handler. Rank 1 sends nothing. */
  static void emptyRank() throws Exception {
    allReduce();
    DeviceBuffer first = holding(new int[COUNT]);
    DeviceBuffer part = holding(new int[COUNT]);
    DeviceBuffer all = holding(new int[COUNT]);
    Mocks.set(Mocks.FAULTS, "0:nccl_kernel@1=2");
    Runnable open = ProgramStream.legacy().gate();
    Request failing = WORLD.iAllReduce(first, COUNT, MPI.INT, MPI.SUM);
    int[] counts = {COUNT, 0};
    WORLD.iGatherv(part, counts[rank()], MPI.INT, all, counts, new int[2], MPI.INT, 0).free();
    Thread.sleep(1000);
    open.run();
    expectThrows(MPIException.class, failing::waitFor);
  }
}
