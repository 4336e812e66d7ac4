package tutti.tests.gpu;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import mpi.MPIException;
import tutti.gpu.DeviceBuffer;
import tutti.internal.device.Device;
import tutti.internal.memory.Memory;
import tutti.internal.operand.UserBuffer;
import tutti.internal.runtime.MpiRuntime;

/**
 * A stream of the program's own on the {@link Mocks}, on the running rank's device.
 *
 * <p>Its work is as slow as can be: it runs only when the host waits or polls for it, or for work
 * that is ordered after it. So {@link #isIdle} tells whether the host did, as does {@code
 * program_work} in the log. Behind a {@link #gate} it does not run even then.
 */
final class ProgramStream {
  private static boolean loaded;

  private final int device;
  private final long handle;

  private ProgramStream(int device, long handle) {
    this.device = device;
    this.handle = handle;
  }

  /** Returns the legacy default stream. */
  static ProgramStream legacy() throws IOException {
    return new ProgramStream(ordinal(), 0);
  }

  /** Returns the default stream of whichever thread uses it. */
  static ProgramStream perThread() throws IOException {
    return new ProgramStream(ordinal(), 2);
  }

  /** Makes a stream that is not ordered with the default one. */
  static ProgramStream create() throws IOException {
    return createOn(ordinal());
  }

  static ProgramStream createOn(int device) throws IOException {
    ordinal();
    return new ProgramStream(device, newStream(device, false));
  }

  /** Makes a stream that waits for the legacy default stream, and that it waits for. */
  static ProgramStream createBlocking() throws IOException {
    int device = ordinal();
    return new ProgramStream(device, newStream(device, true));
  }

  int device() {
    return device;
  }

  /** Returns what {@link DeviceBuffer#onStream} takes. */
  long handle() {
    return handle;
  }

  /** Queues a copy of a primitive array, as from pageable memory: the array is free on return. */
  void upload(Object array, DeviceBuffer to) throws MPIException {
    long bytes = UserBuffer.bytesOfArray(array);
    long pageable = Memory.allocate(bytes);
    Memory.copy(array, 0, null, pageable, bytes);
    assertEquals(queueUpload(device, handle, pageable, to.handle(), bytes), 0);
    Memory.free(pageable);
  }

  /** Queues work that sets every int of a buffer. */
  void fill(DeviceBuffer buffer, int value) throws MPIException {
    int[] values = new int[(int) (buffer.bytes() / Integer.BYTES)];
    Arrays.fill(values, value);
    upload(values, buffer);
  }

  /** Queues a copy of all of one buffer into another. */
  void copy(DeviceBuffer from, DeviceBuffer to) throws MPIException {
    assertEquals(queueCopy(device, handle, from.handle(), to.handle(), from.bytes()), 0);
  }

  /** Holds back the work queued from now on, until any thread runs what this returns. */
  Runnable gate() {
    long gate = queueGate(device, handle);
    assertNotEquals(gate, 0L);
    return () -> openGate(gate);
  }

  /** Runs the queued work, and all that it waits for. */
  void synchronize() {
    assertEquals(finish(device, handle), 0, "the driver's error");
  }

  /** Returns whether all work has run, waits for other streams included. It runs none. */
  boolean isIdle() {
    return idle(device, handle);
  }

  void destroy() {
    destroyStream(device, handle);
  }

  /** Returns the ints that a buffer holds now. It runs no queued work. */
  static int[] peek(DeviceBuffer buffer) throws MPIException, IOException {
    ordinal();
    long address = onHost(buffer.handle(), buffer.bytes());
    assertNotEquals(address, 0L, "the memory is not allocated");
    int[] values = new int[(int) (buffer.bytes() / Integer.BYTES)];
    Memory.copy(null, address, values, 0, (long) values.length * Integer.BYTES);
    return values;
  }

  /** Opens the rank's device, and binds the natives to the mock that this has loaded. */
  private static synchronized int ordinal() throws IOException {
    Device opened = MpiRuntime.running().deviceHeap().device();
    if (!loaded) {
      String file = opened.backend().equals("hip") ? "/libamdhip64.so" : "/libcuda.so";
      try (Stream<String> maps = Files.lines(Path.of("/proc/self/maps"))) {
        String line = maps.filter(each -> each.contains(file)).findFirst().orElseThrow();
        System.load(line.substring(line.indexOf('/')));
      }
      loaded = true;
    }
    return opened.ordinal();
  }

  private static native long newStream(int device, boolean blocking);

  private static native void destroyStream(int device, long stream);

  private static native int finish(int device, long stream);

  private static native boolean idle(int device, long stream);

  private static native int queueUpload(int device, long stream, long from, long to, long bytes);

  private static native int queueCopy(int device, long stream, long from, long to, long bytes);

  private static native long queueGate(int device, long stream);

  private static native void openGate(long gate);

  private static native long onHost(long address, long bytes);
}
