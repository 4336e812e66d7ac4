package tutti.internal.gpu.ipc;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.coll.TeamLayout;
import tutti.internal.device.Device;
import tutti.internal.gpu.team.GpuParameters;
import tutti.internal.gpu.team.PathAgreement;
import tutti.spi.Parameters;

/**
 * This process's device scratch, and its mappings of its peers' scratch. The scratch is allocated
 * and exported when a communicator first needs it. It is divided into equal parts, the leases, of
 * which a communicator holds one. Only its owner writes to it.
 */
public final class Ipc {
  /** The longs in an exported handle, in CUDA and HIP alike. */
  static final int HANDLE_WORDS = 8;

  final PathAgreement agreement;
  final long leaseBytes;

  private final Device device;
  private final int leaseCount;

  private final BitSet leased = new BitSet();
  private final Map<Integer, Long> attached = new HashMap<>();
  private final long[] exported = new long[HANDLE_WORDS];
  private long scratch;
  private boolean disconnected;

  public Ipc(Device device, Parameters parameters) {
    this.device = device;
    agreement = new PathAgreement("ipc", parameters);
    leaseCount = parameters.get(GpuParameters.IPC_LEASES);
    leaseBytes =
        Slices.alignDown(parameters.get(GpuParameters.IPC_SIZE) / leaseCount / 2, null) * 2;
  }

  /** Returns a communicator's path, which holds nothing until it is prepared. */
  public IpcPath open(TeamLayout layout) {
    return new IpcPath(this, layout);
  }

  /** Returns how many communicators hold a lease. */
  public int leases() {
    return leased.cardinality();
  }

  /** Detaches the peers' scratch. Every process must have done so before any may close. */
  public void disconnect() {
    disconnected = true;
    for (long handle : attached.values()) {
      releaseOrWarn(() -> device.detach(handle));
    }
    attached.clear();
  }

  /** Frees the scratch, unless peers may still have it attached: then it lasts until exit. */
  public void close() {
    if (disconnected && scratch != 0) {
      releaseOrWarn(() -> device.free(scratch));
      scratch = 0;
    }
    disconnect();
  }

  private static void releaseOrWarn(Runnable release) {
    try {
      release.run();
    } catch (Failure failure) {
      System.err.println("tutti: warning: gpu path ipc failed to close: " + failure.getMessage());
    }
  }

  /** Returns the offset of a free part of the scratch, or -1 if there is none or no IPC. */
  long lease() {
    int free = leased.nextClearBit(0);
    if (free >= leaseCount || !device.hasAddresses() || (scratch == 0 && !export())) {
      return -1;
    }
    leased.set(free);
    return free * leaseBytes;
  }

  void release(long offset) {
    leased.clear((int) (offset / leaseBytes));
  }

  private boolean export() {
    long fresh;
    try {
      fresh = device.allocate(leaseCount * leaseBytes);
    } catch (Failure failure) {
      throw new Failure(
          failure.errorClass(), failure.getMessage() + ", or lower coll_gpu_ipc_size", failure);
    }
    try {
      byte[] handle = device.export(fresh);
      if (handle != null && handle.length == HANDLE_WORDS * Long.BYTES) {
        ByteBuffer.wrap(handle).asLongBuffer().get(exported);
        scratch = fresh;
      }
      return scratch != 0;
    } finally {
      if (scratch == 0) {
        device.free(fresh);
      }
    }
  }

  /** Returns the handle that peers {@link #attach}, padded to so many words. */
  long[] exported(int words) {
    return Arrays.copyOf(exported, words);
  }

  /** Attaches a process's scratch, unless that has been done. */
  void attach(int process, long[] words) {
    if (!attached.containsKey(process)) {
      ByteBuffer handle = ByteBuffer.allocate(HANDLE_WORDS * Long.BYTES);
      handle.asLongBuffer().put(words, 0, HANDLE_WORDS);
      attached.put(process, device.attach(handle.array()));
    }
  }

  long ownScratch() {
    return scratch;
  }

  long scratchOf(int process) {
    Long handle = attached.get(process);
    if (handle == null) {
      throw new Failure(
          ErrorClass.PENDING, "MPI is ending; complete every request before Finalize");
    }
    return handle;
  }
}
