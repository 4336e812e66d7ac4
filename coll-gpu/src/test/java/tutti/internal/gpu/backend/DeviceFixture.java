package tutti.internal.gpu.backend;

import java.util.Arrays;
import tutti.internal.Failure;
import tutti.internal.device.Device;
import tutti.internal.device.Stream;
import tutti.internal.jni.NativeLibrary;
import tutti.internal.memory.Memory;

/** A device and a stream, with helpers that copy arrays in and out. It needs no test framework. */
final class DeviceFixture implements AutoCloseable {
  final Device device;
  final Stream stream;

  /** Every copy goes through this memory, since a driver takes milliseconds to pin some. */
  private long pinned;

  private long pinnedBytes;

  DeviceFixture(Device device) {
    NativeLibrary.loadCore();
    this.device = device;
    stream = device.stream();
  }

  /** Returns a new allocation that holds the bytes. */
  long put(byte[] bytes) {
    long handle = device.allocate(bytes.length);
    stage(bytes);
    stream.upload(pinned, handle, 0, bytes.length);
    finish();
    return handle;
  }

  private void stage(byte[] bytes) {
    if (bytes.length > pinnedBytes) {
      unpin();
      pinned = device.allocatePinned(2L * bytes.length);
      pinnedBytes = 2L * bytes.length;
    }
    Memory.copy(bytes, 0, null, pinned, bytes.length);
  }

  private void unpin() {
    if (pinnedBytes > 0) {
      pinnedBytes = 0;
      device.freePinned(pinned);
    }
  }

  /** Checks an allocation after the queued work, and frees it. */
  void expectAndFree(long handle, byte[] expected, String what) {
    byte[] actual = new byte[expected.length];
    // Wipes out what was uploaded, which a download that did nothing would seem to return.
    stage(actual);
    stream.download(handle, 0, pinned, actual.length);
    finish();
    Memory.copy(null, pinned, actual, 0, actual.length);
    device.free(handle);
    int at = Arrays.mismatch(actual, expected);
    if (at >= 0) {
      throw new AssertionError(
          String.format("%s: byte %d is %02x, not %02x", what, at, actual[at], expected[at]));
    }
  }

  void finish() {
    stream.await(stream.mark());
  }

  static void check(boolean condition, String claim) {
    if (!condition) {
      throw new AssertionError("it is not so that " + claim);
    }
  }

  /** Returns the message of the failure that the call must have. */
  static String refused(int errorClass, String what, Runnable call) {
    try {
      call.run();
    } catch (Failure e) {
      check(e.errorClass() == errorClass, what + " has class " + errorClass + ": " + e);
      return e.getMessage();
    }
    throw new AssertionError(what + " is not refused");
  }

  @Override
  public void close() {
    stream.close();
    unpin();
  }
}
