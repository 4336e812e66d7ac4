package tutti.tests.gpu;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertTrue;
import static tutti.tests.gpu.DeviceInts.LARGE;
import static tutti.tests.gpu.DeviceInts.WORLD;
import static tutti.tests.gpu.DeviceInts.assertHolds;
import static tutti.tests.gpu.DeviceInts.assertRefused;
import static tutti.tests.gpu.DeviceInts.holding;
import static tutti.tests.gpu.DeviceInts.valuesOf;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import mpi.MPI;
import mpi.MPIException;
import tutti.gpu.DeviceBuffer;
import tutti.internal.device.Stream;
import tutti.internal.runtime.MpiRuntime;
import tutti.tests.launch.Case;

/** The methods of {@link DeviceBuffer} itself. */
final class BufferMethods {
  private BufferMethods() {}

  @Case
  static void everyKindOfArrayGoesThereAndBack() throws MPIException {
    List<Object> arrays =
        List.of(
            new boolean[] {true, false, true},
            new byte[] {1, -2, 3},
            new char[] {'a', 'b', 'c'},
            new short[] {1, -2, 3},
            valuesOf(0, LARGE),
            new long[] {1, Long.MIN_VALUE},
            new float[] {1.5f, -0f},
            new double[] {Math.PI, Double.NaN},
            new int[0]);
    try (DeviceBuffer buffer = DeviceBuffer.allocate(4L * LARGE)) {
      for (Object array : arrays) {
        Object back =
            Array.newInstance(array.getClass().getComponentType(), Array.getLength(array));
        buffer.copyFrom(array);
        buffer.copyTo(back);
        assertTrue(Objects.deepEquals(back, array), array.getClass().getTypeName());
      }
    }
  }

  @Case
  static void aHostBufferCountsFromIndexZeroToItsCapacity() throws MPIException {
    try (DeviceBuffer buffer = holding(0, 0, 0, 0)) {
      IntBuffer direct = MPI.newIntBuffer(3).put(new int[] {1, 2, 3}).limit(2).position(1);
      buffer.copyFrom(direct.asReadOnlyBuffer());
      assertHolds(buffer, 1, 2, 3, 0);
      int[] array = {9, 9, 9, 9, 9, 9, 9};
      buffer.copyTo(IntBuffer.wrap(array).slice(1, 2));
      assertEquals(array, new int[] {9, 1, 2, 9, 9, 9, 9});
    }
  }

  @Case
  static void slicesAndWrapsShareTheBytes() throws MPIException {
    try (DeviceBuffer whole = holding(1, 2, 3, 4)) {
      DeviceBuffer inner = whole.slice(4, 12).slice(4, 4);
      inner.copyFrom(new int[] {7});
      assertEquals(inner.bytes(), 4);
      assertEquals(whole.offset(), 0);
      assertEquals(inner.handle() + inner.offset(), whole.handle() + 8);
      assertEquals(inner.offset(), DeviceBuffer.backend().equals("opencl") ? 8 : 0);
      assertNotEquals(DeviceBuffer.context(), 0L);
      inner.close();
      try (DeviceBuffer wrapped = DeviceBuffer.wrap(whole.handle(), 12)) {
        assertHolds(wrapped, 1, 2, 7);
      }
      assertHolds(whole, 1, 2, 7, 4);
      assertHolds(whole.slice(16, 0));
    }
  }

  @Case
  static void theOpenDeviceIsOneOfThoseCounted() throws MPIException {
    int device = DeviceBuffer.device();
    assertTrue(device >= 0 && device < DeviceBuffer.deviceCount());
    DeviceBuffer.useDevice(device);
    assertRefused(MPI.ERR_OTHER, "useDevice", "Init", () -> DeviceBuffer.useDevice(device + 1));
  }

  /** One of Tutti's own streams stands for the program's, so that any back end can run this. */
  @Case
  static void aViewFollowsItsStream() throws MPIException {
    Stream program = MpiRuntime.running().deviceHeap().device().stream();
    try (DeviceBuffer from = holding(valuesOf(0, LARGE));
        DeviceBuffer to = holding(new int[LARGE])) {
      DeviceBuffer view = to.onStream(program.handle());
      // The last bytes to arrive are the first to be read.
      for (long at = 4L * (LARGE - 1); at >= 0; at -= 4000) {
        program.copy(from.handle(), at, to.handle(), at, Math.min(4000, to.bytes() - at));
      }
      assertHolds(view, valuesOf(0, LARGE));
      assertEquals(view.handle(), to.handle());
      view.close();
      assertRefused(MPI.ERR_BUFFER, "onStream", "closed", () -> view.onStream(program.handle()));
      assertRefused(MPI.ERR_ARG, "onStream", "0x7 is not", () -> to.onStream(7));
      assertHolds(to, valuesOf(0, LARGE));
    }
    program.close();
  }

  @Case
  static void threadsCopyAtOnce() throws Exception {
    List<Callable<Integer>> copiers =
        IntStream.range(0, 4).<Callable<Integer>>mapToObj(seed -> () -> copy(seed)).toList();
    ExecutorService threads = Executors.newFixedThreadPool(copiers.size());
    for (Future<Integer> copier : threads.invokeAll(copiers)) {
      copier.get();
    }
    threads.shutdown();
  }

  private static int copy(int seed) throws MPIException {
    for (int count : new int[] {1, LARGE, 1000}) {
      try (DeviceBuffer buffer = holding(valuesOf(seed, count))) {
        assertHolds(buffer, valuesOf(seed, count));
      }
    }
    return seed;
  }

  @Case
  static void badArgumentsThrowEvenUnderTheFatalHandler() throws MPIException {
    WORLD.setErrhandler(MPI.ERRORS_ARE_FATAL);
    assertRefused(MPI.ERR_ARG, "allocate", "-1", () -> DeviceBuffer.allocate(-1));
    assertRefused(MPI.ERR_NO_MEM, "allocate", "bytes", () -> DeviceBuffer.allocate(1L << 50));
    assertRefused(MPI.ERR_BUFFER, "wrap", "is 0", () -> DeviceBuffer.wrap(0, 4));
    DeviceBuffer buffer = holding(1, 2);
    assertRefused(MPI.ERR_BUFFER, "wrap", "", () -> DeviceBuffer.wrap(buffer.handle(), 1L << 40));
    assertRefused(MPI.ERR_ARG, "slice", "-4", () -> buffer.slice(-4, 4));
    assertRefused(MPI.ERR_BUFFER, "slice", "holds 8", () -> buffer.slice(4, 5));
    assertRefused(MPI.ERR_BUFFER, "slice", "holds 8", () -> buffer.slice(1, Long.MAX_VALUE));
    assertRefused(MPI.ERR_BUFFER, "copyFrom", "has 12", () -> buffer.copyFrom(new int[3]));
    assertRefused(MPI.ERR_BUFFER, "copyTo", "has 9", () -> buffer.copyTo(new byte[9]));
    assertRefused(MPI.ERR_BUFFER, "copyTo", "null", () -> buffer.copyTo(null));
    assertRefused(MPI.ERR_BUFFER, "copyFrom", "String", () -> buffer.copyFrom("text"));
    assertRefused(MPI.ERR_BUFFER, "copyFrom", "DeviceBuffer", () -> buffer.copyFrom(buffer));
    ByteBuffer readOnly = MPI.newByteBuffer(8).asReadOnlyBuffer();
    assertRefused(MPI.ERR_BUFFER, "copyTo", "read-only", () -> buffer.copyTo(readOnly));
    IntBuffer view = ByteBuffer.allocate(8).asIntBuffer();
    assertRefused(MPI.ERR_BUFFER, "copyFrom", "direct", () -> buffer.copyFrom(view));
    assertHolds(buffer, 1, 2);

    DeviceBuffer slice = buffer.slice(0, 8);
    buffer.close();
    buffer.close();
    for (DeviceBuffer closed : List.of(buffer, slice)) {
      assertRefused(MPI.ERR_BUFFER, "copyFrom", "closed", () -> closed.copyFrom(new int[1]));
      assertRefused(MPI.ERR_BUFFER, "copyTo", "closed", () -> closed.copyTo(new int[1]));
      assertRefused(MPI.ERR_BUFFER, "slice", "closed", () -> closed.slice(0, 0));
      assertRefused(MPI.ERR_BUFFER, "handle", "closed", closed::handle);
      assertRefused(MPI.ERR_BUFFER, "offset", "closed", closed::offset);
    }
    WORLD.setErrhandler(MPI.ERRORS_RETURN);
  }
}
