package tutti.tests.gpu;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static tutti.tests.gpu.DeviceInts.LARGE;
import static tutti.tests.gpu.DeviceInts.WORLD;
import static tutti.tests.gpu.DeviceInts.assertHolds;
import static tutti.tests.gpu.DeviceInts.assertRefused;
import static tutti.tests.gpu.DeviceInts.everyOther;
import static tutti.tests.gpu.DeviceInts.holding;
import static tutti.tests.gpu.DeviceInts.peer;
import static tutti.tests.gpu.DeviceInts.rank;
import static tutti.tests.gpu.DeviceInts.valuesOf;
import static tutti.tests.gpu.ProgramStream.peek;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;
import mpi.Win;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.Communicator;
import tutti.Reduction;
import tutti.Slice;
import tutti.gpu.DeviceBuffer;
import tutti.tests.launch.Case;
import tutti.tests.launch.Cases;
import tutti.tests.launch.Launch;

/** Staged calls are ordered after the program's work, which on the mocks is never early. */
public final class StreamOrderTest {
  private interface Use {
    /** Uses a buffer on which the stream's work is ordered. */
    void run(ProgramStream stream, DeviceBuffer buffer) throws Exception;
  }

  @DataProvider
  Object[] mocks() {
    return Mocks.values();
  }

  @Test(dataProvider = "mocks")
  public void callsFollowTheProgramsWork(Mocks mocks) throws IOException {
    DirectJob.runCases(
        mocks
            .on(Launch.of(StreamOrderTest.class))
            .env(Mocks.DEVICES, "2")
            .parameter("gpu", mocks.backend())
            .parameter("coll_gpu_min_size", "1g"));
  }

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    WORLD.setErrhandler(MPI.ERRORS_RETURN);
    MPI.COMM_SELF.setErrhandler(MPI.ERRORS_RETURN);
    new Cases().addAll(StreamOrderTest.class).run();
    MPI.Finalize();
  }

  /** Runs a use on zeros, in each way that a stream and a buffer can be ordered. */
  private static void inEveryOrder(int count, Use use) throws Exception {
    ProgramStream legacy = ProgramStream.legacy();
    ProgramStream perThread = ProgramStream.perThread();
    for (ProgramStream stream : List.of(legacy, perThread, ProgramStream.createBlocking())) {
      try (DeviceBuffer buffer = holding(new int[count])) {
        use.run(stream, buffer);
      }
    }
    for (ProgramStream stream : List.of(legacy, perThread, ProgramStream.create())) {
      try (DeviceBuffer buffer = holding(new int[1 + count])) {
        use.run(stream, buffer.onStream(stream.handle()).slice(4, 4L * count));
      }
    }
  }

  @Case
  static void copies() throws Exception {
    inEveryOrder(
        2,
        (stream, buffer) -> {
          stream.upload(new int[] {1, 2}, buffer);
          assertEquals(peek(buffer), new int[2], "a copy from pageable memory returns early");
          assertHolds(buffer, 1, 2);
          stream.fill(buffer, 3);
          buffer.copyFrom(new int[] {4});
          stream.synchronize();
          assertHolds(buffer, 4, 3);
        });
  }

  @Case
  static void packing() throws Exception {
    inEveryOrder(
        2,
        (stream, buffer) -> {
          byte[] packed = new byte[4];
          stream.fill(buffer, 1);
          WORLD.pack(buffer, 1, MPI.INT, packed, 0);
          stream.fill(buffer, 2);
          WORLD.unpack(packed, 0, buffer, 1, MPI.INT);
          stream.synchronize();
          assertHolds(buffer, 1, 2);
        });
  }

  @Case
  static void bothSidesOfAMessage() throws Exception {
    for (int count : new int[] {3, LARGE}) {
      inEveryOrder(
          count,
          (stream, buffer) -> {
            stream.upload(valuesOf(rank(), count), buffer);
            if (rank() == 0) {
              WORLD.send(buffer, count, MPI.INT, 1, 0);
            } else {
              WORLD.recv(buffer, count, MPI.INT, 0, 0);
            }
            stream.synchronize();
            assertHolds(buffer, valuesOf(0, count));
          });
    }
  }

  @Case
  static void bufferedSendsAndGaps() throws Exception {
    Datatype gaps = everyOther(20);
    MPI.attachBuffer(new byte[4096]);
    inEveryOrder(
        40,
        (stream, buffer) -> {
          stream.fill(buffer, 1 + rank());
          WORLD.bSend(buffer, 1, gaps, peer(), 0);
          stream.fill(buffer, 9);
          WORLD.recv(buffer, 1, gaps, peer(), 0);
          stream.synchronize();
          int theirs = 1 + peer();
          assertHolds(buffer, IntStream.range(0, 40).map(i -> i % 2 == 0 ? theirs : 9).toArray());
        });
    MPI.detachBuffer();
    gaps.free();
  }

  @Case
  static void collectivesOfBothApis() throws Exception {
    inEveryOrder(
        2,
        (stream, buffer) -> {
          stream.fill(buffer, 1 + rank());
          WORLD.allReduce(buffer, 2, MPI.INT, MPI.SUM);
          assertHolds(buffer, 3, 3);
          stream.fill(buffer, 2 + rank());
          Communicator.of(WORLD).allReduceInPlace(Slice.of(buffer, int.class), Reduction.SUM);
          assertHolds(buffer, 5, 5);
          stream.fill(buffer, 7 + rank());
          WORLD.allGatherv(buffer, new int[] {1, 1}, new int[] {1, 0}, MPI.INT);
          assertHolds(buffer, 8, 7);
        });
  }

  @Case
  static void windowsAndFiles() throws Exception {
    Win win = new Win(MPI.newIntBuffer(1), 1, 1, null, WORLD);
    String name = Files.createTempFile("tutti-order", null).toString();
    File file = new File(MPI.COMM_SELF, name, MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
    win.lock(MPI.LOCK_EXCLUSIVE, peer(), 0);
    inEveryOrder(
        1,
        (stream, buffer) -> {
          stream.fill(buffer, 1);
          win.rPut(buffer, 1, MPI.INT, peer(), 0, 1, MPI.INT).waitFor();
          win.flush(peer());
          stream.fill(buffer, 2);
          file.writeAt(0, buffer, 1, MPI.INT);
          stream.fill(buffer, 3);
          win.rGet(buffer, 1, MPI.INT, peer(), 0, 1, MPI.INT).waitFor();
          assertHolds(buffer, 1);
          stream.fill(buffer, 4);
          file.readAt(0, buffer, 1, MPI.INT);
          assertHolds(buffer, 2);
        });
    win.unlock(peer());
    file.close();
    win.free();
  }

  @Case
  static void eachStartOfAPersistentRequest() throws Exception {
    inEveryOrder(
        1,
        (stream, buffer) -> {
          try (Prequest send = WORLD.sendInit(buffer, 1, MPI.INT, peer(), 0)) {
            for (int round = 1; round <= 3; round++) {
              stream.fill(buffer, round);
              send.start();
              int[] received = new int[1];
              WORLD.recv(received, 1, MPI.INT, peer(), 0);
              send.waitFor();
              assertEquals(received[0], round);
            }
          }
        });
  }

  @Case
  static void aReceiveWaitsNeitherAtItsStartNorForLaterWork() throws Exception {
    inEveryOrder(
        1,
        (stream, buffer) -> {
          Runnable openEarlier = stream.gate();
          stream.fill(buffer, 9);
          Request receive = WORLD.iRecv(buffer, 1, MPI.INT, peer(), 0);
          Runnable openLater = stream.gate();
          WORLD.barrier();
          openEarlier.run();
          WORLD.barrier();
          WORLD.send(new int[] {5}, 1, MPI.INT, peer(), 0);
          receive.waitFor();
          openLater.run();
          stream.synchronize();
          assertHolds(buffer, 5);
        });
  }

  @Case
  static void thePerThreadHandleServesOnAnyThread() throws Exception {
    ProgramStream stream = ProgramStream.perThread();
    try (DeviceBuffer buffer = holding(0)) {
      stream.fill(buffer, 1);
      DeviceBuffer view = buffer.onStream(stream.handle());
      CompletableFuture<int[]> copied = new CompletableFuture<>();
      new Thread(() -> copyTo(view, copied)).start();
      assertEquals(copied.get(), new int[] {1});
    }
  }

  private static void copyTo(DeviceBuffer buffer, CompletableFuture<int[]> copied) {
    try {
      int[] value = new int[1];
      buffer.copyTo(value);
      copied.complete(value);
    } catch (MPIException e) {
      copied.completeExceptionally(e);
    }
  }

  @Case
  static void noOtherStreamIsWaitedFor() throws Exception {
    ProgramStream legacy = ProgramStream.legacy();
    ProgramStream own = ProgramStream.create();
    try (DeviceBuffer buffer = holding(1);
        DeviceBuffer other = holding(0)) {
      DeviceBuffer view = buffer.onStream(own.handle());
      own.fill(other, 2);
      // An empty copy must not leave a wait in the stream that stages the next one.
      view.copyFrom(new int[0]);
      assertHolds(buffer, 1);
      assertFalse(own.isIdle());
      legacy.fill(other, 3);
      assertHolds(view, 1);
      assertFalse(legacy.isIdle());
      legacy.synchronize();
    }
  }

  @Case
  static void eventsAreUsedAgain() throws Exception {
    try (DeviceBuffer buffer = holding(1)) {
      long before = Mocks.calls("event_create");
      for (int round = 0; round < 100; round++) {
        WORLD.allReduce(buffer, 1, MPI.INT, MPI.MAX);
        assertHolds(buffer, 1);
      }
      assertTrue(Mocks.calls("event_create") - before < 10);
    }
  }

  @Case
  static void aBadStreamIsNamed() throws Exception {
    ProgramStream own = ProgramStream.create();
    try (DeviceBuffer buffer = holding(1)) {
      DeviceBuffer view = buffer.onStream(own.handle());
      own.destroy();
      long elsewhere = ProgramStream.createOn(1 - own.device()).handle();
      for (long bad : new long[] {3, -1, elsewhere, own.handle()}) {
        String why = "0x" + Long.toHexString(bad) + " is not a stream of device " + own.device();
        assertRefused(MPI.ERR_ARG, "onStream", why, () -> buffer.onStream(bad));
      }
      String remedy = "destroy it only after its last call";
      assertRefused(MPI.ERR_ARG, "copyTo", remedy, () -> view.copyTo(new int[1]));
      assertRefused(
          MPI.ERR_ARG,
          "allReduce",
          remedy,
          () -> MPI.COMM_SELF.allReduce(view, 1, MPI.INT, MPI.SUM));
      assertHolds(buffer, 1);
    }
  }
}
