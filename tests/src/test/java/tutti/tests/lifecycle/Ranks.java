package tutti.tests.lifecycle;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import mpi.MPI;
import mpi.MPIException;
import org.testng.Assert;
import tutti.gpu.DeviceBuffer;
import tutti.spi.Collective;
import tutti.tests.launch.Cases;
import tutti.tests.launch.Memory;
import tutti.tests.launch.OnDevice;

/** What the ranks of these tests have in common. */
final class Ranks {
  private static final int SIGNAL_TAG = 999;
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private Ranks() {}

  static void run(String[] args, Cases cases) throws MPIException {
    MPI.Init(args);
    MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
    cases.run();
    MPI.Finalize();
  }

  /** Returns the collectives for which a case may make communicators. */
  static List<Collective> collectives() {
    return Stream.of(Collective.values()).filter(OnDevice::affordsCommunicators).toList();
  }

  static int rank() throws MPIException {
    return MPI.COMM_WORLD.getRank();
  }

  static void signal(int peer) throws MPIException {
    MPI.COMM_WORLD.send(null, 0, MPI.BYTE, peer, SIGNAL_TAG);
  }

  static void awaitSignal(int peer) throws MPIException {
    MPI.COMM_WORLD.recv(null, 0, MPI.BYTE, peer, SIGNAL_TAG);
  }

  /** Waits for a condition without making any MPI call. */
  static void await(BooleanSupplier condition, String what) throws InterruptedException {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      Assert.assertTrue(
          System.nanoTime() - start < PATIENCE.toNanos(), "gave up waiting for " + what);
      Thread.sleep(1);
    }
  }

  /**
   * Collects garbage, then overwrites whatever memory that freed, on the heap, off it or on the
   * device.
   */
  static void collectAndScribble() throws InterruptedException, MPIException {
    WeakReference<ByteBuffer> canary = new WeakReference<>(ByteBuffer.allocateDirect(1));
    System.gc();
    Assert.assertNull(canary.get(), "the collector did not run");
    // Direct buffers are freed by another thread.
    Thread.sleep(2);
    for (int bytes = 64; bytes <= 1 << 20; bytes += bytes / 2) {
      byte[] junk = new byte[bytes];
      Arrays.fill(junk, (byte) 0x5a);
      ByteBuffer.allocateDirect(bytes).put(junk);
      if (Memory.OWN != Memory.HOST) {
        try (DeviceBuffer reused = DeviceBuffer.allocate(bytes)) {
          reused.copyFrom(junk);
        }
      }
    }
  }
}
