package tutti.tests.gpu;

import static org.testng.Assert.assertEquals;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;
import java.util.function.BiConsumer;
import mpi.MPI;
import mpi.MPIException;
import tutti.gpu.DeviceBuffer;

/** Makes a call on host memory and on device memory, and holds the two to the same bytes. */
final class Twins {
  static final int BYTES = 64 << 10;

  /** The system property under which the device's memory is neither filled nor read. */
  static final String BLIND = "twins.blind";

  interface Call {
    void make(Object send, Object receive) throws MPIException;
  }

  private Twins() {}

  static void agree(Call call) throws MPIException {
    agree((buffer, random) -> buffer.putInt(random.nextInt()), call);
  }

  /** Fills both buffers by putting one value after another. */
  static void agree(BiConsumer<ByteBuffer, Random> values, Call call) throws MPIException {
    Random random = new Random(MPI.COMM_WORLD.getRank() * 7919L);
    ByteBuffer send = filled(values, random);
    ByteBuffer receive = filled(values, random);
    try (DeviceBuffer deviceSend = DeviceBuffer.allocate(BYTES);
        DeviceBuffer deviceReceive = DeviceBuffer.allocate(BYTES)) {
      if (Boolean.getBoolean(BLIND)) {
        call.make(deviceSend, deviceReceive);
        return;
      }
      deviceSend.copyFrom(send);
      deviceReceive.copyFrom(receive);
      call.make(send, receive);
      call.make(deviceSend, deviceReceive);
      assertHolds(deviceSend, send);
      assertHolds(deviceReceive, receive);
    }
  }

  private static ByteBuffer filled(BiConsumer<ByteBuffer, Random> values, Random random) {
    ByteBuffer buffer = ByteBuffer.allocateDirect(BYTES).order(ByteOrder.nativeOrder());
    while (buffer.hasRemaining()) {
      values.accept(buffer, random);
    }
    return buffer.clear();
  }

  private static void assertHolds(DeviceBuffer device, ByteBuffer expected) throws MPIException {
    byte[] held = new byte[BYTES];
    device.copyTo(held);
    assertEquals(ByteBuffer.wrap(held).mismatch(expected.clear()), -1, "the first byte to differ");
  }
}
