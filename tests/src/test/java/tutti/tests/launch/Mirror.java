package tutti.tests.launch;

import java.nio.IntBuffer;
import mpi.MPIException;
import tutti.gpu.DeviceBuffer;

/**
 * Numbers that a call sees where they are, or in a copy on the device if {@link Memory} says so.
 */
public final class Mirror implements AutoCloseable {
  private final Object host;
  private final DeviceBuffer copy;

  public static Mirror of(int[] array) throws MPIException {
    return new Mirror(array, (long) array.length * Integer.BYTES);
  }

  public static Mirror of(double[] array) throws MPIException {
    return new Mirror(array, (long) array.length * Double.BYTES);
  }

  public static Mirror of(IntBuffer buffer) throws MPIException {
    return new Mirror(buffer, (long) buffer.capacity() * Integer.BYTES);
  }

  private Mirror(Object host, long bytes) throws MPIException {
    this.host = host;
    copy = Memory.OWN == Memory.HOST ? null : DeviceBuffer.allocate(bytes);
    store();
  }

  /** Returns what to pass to a call. */
  public Object buffer() {
    return copy == null ? host : copy;
  }

  /** Lets calls see what the host's numbers are now. */
  public void store() throws MPIException {
    if (copy != null) {
      copy.copyFrom(host);
    }
  }

  /** Lets the host see what calls have left. */
  public void fetch() throws MPIException {
    if (copy != null) {
      copy.copyTo(host);
    }
  }

  @Override
  public void close() {
    if (copy != null) {
      copy.close();
    }
  }
}
