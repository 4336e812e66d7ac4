package tutti.tests.gpu;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;
import static tutti.tests.gpu.Mocks.calls;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.LongStream;
import mpi.MPI;
import mpi.MPIException;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.datatype.Element;
import tutti.internal.device.Device;
import tutti.internal.device.Event;
import tutti.internal.device.Stream;
import tutti.internal.gpu.backend.Cuda;
import tutti.internal.memory.Memory;
import tutti.internal.reduce.Operator;
import tutti.tests.launch.Case;
import tutti.tests.launch.Cases;

/** What two ranks check of the CUDA or HIP back end, on a mock with two devices. */
final class CudaCases {
  private static final boolean HAS_PTX =
      CudaCases.class.getResource("/tutti/native/ptx/tutti_move_runs.ptx") != null;

  private static boolean hip;
  private static Cuda backend;
  private static Device device;
  private static Stream stream;
  private static int rank;

  private CudaCases() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(new String[0]);
    rank = MPI.COMM_WORLD.getRank();
    hip = Mocks.valueOf(args[0]) == Mocks.HIP;
    backend = hip ? Cuda.hip() : Cuda.cuda();
    new Cases()
        .add("no device, and then two", CudaCases::open)
        .addAll(CudaCases.class)
        .add("a failed kernel sticks", CudaCases::failKernel)
        .run();
    MPI.Finalize();
  }

  /** Checks a failure's class and its words. Of {@code cuda|hip}, each library has its own. */
  private static void refused(int errorClass, Runnable call, String... words) {
    Failure failure = expectThrows(Failure.class, call::run);
    assertEquals(failure.errorClass(), errorClass, failure.getMessage());
    for (String word : words) {
      String[] choices = word.split("\\|", -1);
      String expected = choices[hip ? choices.length - 1 : 0];
      assertTrue(failure.getMessage().contains(expected), expected + " in " + failure);
    }
  }

  private static void with(String variable, Object value, Runnable calls) {
    String before = System.getenv().getOrDefault(variable, "");
    Mocks.set(variable, value);
    calls.run();
    Mocks.set(variable, before);
  }

  private static void open() {
    with(
        Mocks.DEVICES,
        0,
        () ->
            refused(
                ErrorClass.OTHER,
                backend::count,
                "finds no device",
                "cuInit failed with CUDA_ERROR_NO_DEVICE|hipInit failed with hipErrorNoDevice",
                "CUDA_VISIBLE_DEVICES|HIP_VISIBLE_DEVICES"));
    assertEquals(backend.count(), 2);
    assertEquals(backend.busId(1), "0000:e1:00.0");
    with(
        Mocks.FAULTS,
        "retain=46",
        () -> refused(ErrorClass.OTHER, () -> backend.open(1), "(46", "exclusive mode"));
    device = backend.open(1);
    stream = device.stream();
  }

  /** Reduces on a device of its own, which has built no kernel yet. */
  private static void reduceAfresh() {
    Device fresh = backend.open(1);
    Stream own = fresh.stream();
    long handle = fresh.allocate(8);
    try {
      own.reduce(Operator.SUM, Element.INT, new long[] {handle, 0, handle, 4}, 2, handle, 0, 4);
      own.await(own.mark());
    } finally {
      own.close();
      fresh.free(handle);
    }
  }

  @Case
  static void runningOutIsNamed() {
    with(
        Mocks.MEMORY,
        1000,
        () ->
            refused(
                ErrorClass.NO_MEM,
                () -> device.allocate(1001),
                "device 1 cannot allocate 1001 bytes",
                "cuMemAlloc failed|hipMalloc failed",
                "out of memory"));
    with(
        Mocks.FAULTS,
        "allocate_pinned=2,module_load=2",
        () -> {
          refused(ErrorClass.NO_MEM, () -> device.allocatePinned(8), "pin 8 bytes");
          refused(ErrorClass.NO_MEM, CudaCases::reduceAfresh, "load kernel tutti_SUM_u32");
        });
    reduceAfresh();
  }

  @Case
  static void foreignMemoryIsJudged() {
    Device other = backend.open(0);
    assertNotEquals(other.identity(), device.identity());
    long theirs = other.allocate(8);
    long ours = device.allocate(100);
    long pinned = device.allocatePinned(8);
    long host = Memory.allocate(8);
    Runnable checks =
        () -> {
          int bad = ErrorClass.BUFFER;
          device.checkForeign(ours + 40, 60);
          refused(bad, () -> device.checkForeign(ours + 40, 61), "is 60 bytes from", "not 61");
          refused(bad, () -> device.checkForeign(host, 8), "is host memory");
          refused(bad, () -> device.checkForeign(pinned, 8), "is pinned host memory");
          refused(bad, () -> device.checkForeign(theirs, 8), "on device 0", "uses device 1");
          refused(bad, () -> device.checkForeign(theirs, 8), "DeviceBuffer.useDevice(0)");
        };
    checks.run();
    with(Mocks.HIP_VERSION, 50221153, checks);
    with(Mocks.MAPPING, 16, checks);
    Memory.free(host);
    device.freePinned(pinned);
    device.free(ours);
    other.free(theirs);
  }

  @Case
  static void onlyAnotherContextsOwnMemoryIsRefused() {
    for (String kind : List.of("pool", "vmm", "managed", "context")) {
      Mocks.set(Mocks.ALLOCATOR, kind);
      long address = device.allocate(8);
      Mocks.set(Mocks.ALLOCATOR, "");
      if (kind.equals("context") && !hip) {
        refused(
            ErrorClass.BUFFER,
            () -> device.checkForeign(address, 8),
            "belongs to context 0x",
            "DeviceBuffer.context()");
      } else {
        device.checkForeign(address, 8);
      }
      device.free(address);
    }
  }

  @Case
  static void errorsThatEndTheContextAreNamed() {
    long handle = device.allocate(8);
    for (int error : new int[] {226, 721, 810, 911}) {
      with(
          Mocks.FAULTS,
          "allocate=" + error + ",free=" + error,
          () -> {
            refused(ErrorClass.OTHER, () -> device.allocate(8), "stays unusable");
            device.free(handle);
          });
    }
    device.free(handle);
  }

  @Case
  static void aFailedEventIsReachedAndFailsTheWait() {
    try (Event event = device.record(Device.DEFAULT_STREAM)) {
      with(Mocks.FAULTS, "event_query=719", () -> assertTrue(event.reached()));
      refused(ErrorClass.OTHER, () -> stream.waitFor(event), "its queued work", "(719");
    }
  }

  @Case
  static void ranksReadEachOthersMemory() throws MPIException {
    long[] identities = new long[2];
    long[] identity = {device.identity()};
    MPI.COMM_WORLD.allGather(identity, 1, MPI.LONG, identities, 1, MPI.LONG);
    assertEquals(identities[0], identities[1]);
    long pinned = device.allocatePinned(8);
    ByteBuffer host = Memory.view(pinned, 8).putLong(0, 100 + rank);
    long ours = device.allocate(8);
    stream.upload(pinned, ours, 0, 8);
    stream.await(stream.mark());
    with(Mocks.FAULTS, "ipc_export=801", () -> assertNull(device.export(ours)));
    byte[] handle = device.export(ours);
    MPI.COMM_WORLD.sendRecvReplace(handle, handle.length, MPI.BYTE, 1 - rank, 0, 1 - rank, 0);
    Runnable read =
        () -> {
          host.putLong(0, 0);
          long theirs = device.attach(handle);
          stream.download(theirs, 0, pinned, 8);
          stream.await(stream.mark());
          device.detach(theirs);
          assertEquals(host.getLong(0), 101 - rank);
        };
    read.run();
    with(Mocks.HIP_VERSION, 50221153, read);
    with(Mocks.FAULTS, "ipc_open=217", () -> refused(ErrorClass.OTHER, read, "reach each other"));
    refused(ErrorClass.ARG, () -> device.attach(new byte[3]), "3 bytes");
    MPI.COMM_WORLD.barrier();
    device.free(ours);
    device.freePinned(pinned);
  }

  @Case
  static void marksKeepTheirOrderAndShareEvents() throws IOException {
    long handle = device.allocate(1);
    long pinned = device.allocatePinned(40);
    ByteBuffer host = Memory.view(pinned, 40);
    long before = calls("event_create");
    for (int round = 1; round <= 10; round++) {
      byte value = (byte) round;
      host.put(0, value);
      stream.upload(pinned, handle, 0, 1);
      long[] marks =
          LongStream.range(1, 40)
              .map(
                  at -> {
                    stream.download(handle, 0, pinned + at, 1);
                    return stream.mark();
                  })
              .toArray();
      assertFalse(stream.reached(marks[38]));
      assertNotEquals(host.get(39), value);
      for (int at = 1; at < 40; at++) {
        stream.await(marks[at - 1]);
        assertEquals(host.get(at), value);
      }
    }
    assertTrue(calls("event_create") - before <= 64, "events are used again");
    device.freePinned(pinned);
    device.free(handle);
  }

  @Case
  static void aMarkThatFailsLeavesNoWorkBehind() {
    long handle = device.allocate(1);
    long pinned = device.allocatePinned(2);
    for (String call : List.of("event_record", "event_wait")) {
      ByteBuffer host = Memory.view(pinned, 2).put(0, (byte) 7).put(1, (byte) 0);
      stream.upload(pinned, handle, 0, 1);
      stream.download(handle, 0, pinned + 1, 1);
      with(
          Mocks.FAULTS,
          call + "=400",
          () -> refused(ErrorClass.OTHER, () -> stream.await(stream.mark()), "(400"));
      assertEquals(host.get(1), 7);
    }
    device.freePinned(pinned);
    device.free(handle);
  }

  @Case
  static void anOldDriverNeedsNoCompiler() throws IOException {
    long before = calls("compile");
    with(Mocks.PTX, 74, CudaCases::reduceAfresh);
    assertEquals(calls("compile") - before, HAS_PTX && !hip ? 0 : 1);
  }

  @Case
  static void aCompilerStandsInForPtx() throws IOException {
    long before = calls("compile");
    with(Mocks.PTX, 10, CudaCases::reduceAfresh);
    assertEquals(calls("compile") - before, 1);
  }

  @Case
  static void aKernelThatCannotBeBuiltIsNamed() {
    with(
        Mocks.FAULTS,
        "module_load=200,compile=6",
        () ->
            refused(
                ErrorClass.OTHER,
                CudaCases::reduceAfresh,
                "cannot build kernel tutti_SUM_u32",
                (HAS_PTX ? "CUDA_ERROR_INVALID_IMAGE" : "without nvcc") + "|hiprtc",
                "the mock's compiler refuses",
                "leave gpu unset"));
  }

  private static void failKernel() {
    long handle = device.allocate(8);
    // The second input ends beyond the allocation.
    stream.reduce(Operator.SUM, Element.INT, new long[] {handle, 0, handle, 8}, 2, handle, 0, 4);
    long mark = stream.mark();
    String[] words = {"CUDA_ERROR_ILLEGAL_ADDRESS|hipErrorIllegalAddress", "stays unusable"};
    refused(ErrorClass.OTHER, () -> stream.await(mark), words);
    refused(ErrorClass.OTHER, () -> stream.reached(mark), words);
    refused(ErrorClass.OTHER, () -> device.allocate(8), words);
    stream.close();
    device.free(handle);
  }
}
