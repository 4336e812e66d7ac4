package tutti.internal.hcoll;

import java.nio.ByteBuffer;
import java.util.Arrays;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.jni.SharedMemory;
import tutti.internal.job.Job;
import tutti.internal.memory.Memory;

/**
 * This host's shared memory: one arena for each process, divided into regions. This process leases
 * its own regions to communicators, which takes no system call.
 */
final class Arenas {
  static final int NO_LEASE = -1;

  private static final String NAME_KEY = "tutti.hcoll";

  /** An arena starts with a page that holds its nonce. */
  private static final int HEADER_BYTES = 4096;

  private final Job job;
  private final int regions;
  private final long regionBytes = Hcoll.regionBytes();
  private final long arenaBytes;
  private final long nonce = System.nanoTime() ^ System.currentTimeMillis() << 22;
  private int descriptor;

  /**
   * The address of each local process's arena, a negated errno where mapping it failed, or 0 where
   * it has none.
   */
  private final long[] addresses;

  private final int own;

  /** Regions given back, which peers may still be reading. Those from {@link #fresh} on are new. */
  private final int[] returned;

  private int returnedCount;
  private int fresh;

  /** Makes this process's arena. */
  Arenas(Job job, int regions) {
    this.job = job;
    this.regions = regions;
    addresses = new long[job.localProcesses().length];
    own = indexOf(job.rank());
    returned = new int[regions];
    arenaBytes = HEADER_BYTES + regions * regionBytes;
    descriptor = SharedMemory.create("tutti-hcoll", arenaBytes);
    addresses[own] = descriptor < 0 ? descriptor : SharedMemory.map(descriptor, 0, arenaBytes);
    if (addresses[own] > 0) {
      Memory.copy(new long[] {nonce}, 0, null, addresses[own], Long.BYTES);
    }
  }

  /** Tells the peers where to find this process's arena. */
  void publish() {
    int pid = addresses[own] < 0 ? 0 : SharedMemory.pid();
    job.publish(
        NAME_KEY, ByteBuffer.allocate(16).putInt(pid).putInt(descriptor).putLong(nonce).array());
  }

  /** Attaches the local peers' arenas. A peer that has none publishes process id 0. */
  void attach() {
    int[] processes = job.localProcesses();
    for (int i = 0; i < processes.length && addresses[own] > 0; i++) {
      ByteBuffer theirs = ByteBuffer.wrap(job.lookup(processes[i], NAME_KEY));
      int pid = theirs.getInt();
      if (i != own && pid != 0) {
        int file = SharedMemory.open(pid, theirs.getInt(), arenaBytes, theirs.getLong());
        addresses[i] = file < 0 ? file : SharedMemory.map(file, 0, arenaBytes);
        if (file >= 0) {
          SharedMemory.close(file);
        }
      }
    }
  }

  /**
   * Returns whether a local peer's arena is mapped here, and throws if that is this rank's fault.
   */
  boolean reaches(int process) {
    long peer = addresses[indexOf(process)];
    if (addresses[own] < 0 || peer < 0) {
      String problem =
          addresses[own] < 0
              ? "it cannot map shared memory ("
                  + SharedMemory.describe(addresses[own])
                  + "); raise its limits or lower coll_hcoll_regions"
              : "it cannot attach the shared memory of rank "
                  + process
                  + " ("
                  + SharedMemory.describe(peer)
                  + "); run a host's ranks as one user in one PID namespace";
      throw new Failure(ErrorClass.OTHER, problem + ", or set coll=^hcoll");
    }
    return peer != 0;
  }

  long address(int process, int lease) {
    return addresses[indexOf(process)] + HEADER_BYTES + lease * regionBytes;
  }

  /** Returns the number of a clean region, or {@link #NO_LEASE}. */
  int lease() {
    for (int i = returnedCount - 1; i >= 0; i--) {
      int lease = returned[i];
      if (Hcoll.reclaim(address(job.rank(), lease))) {
        returned[i] = returned[--returnedCount];
        return lease;
      }
    }
    return fresh < regions ? fresh++ : NO_LEASE;
  }

  void giveBack(int lease) {
    returned[returnedCount++] = lease;
  }

  int leases() {
    return fresh - returnedCount;
  }

  void close() {
    for (int i = 0; i < addresses.length; i++) {
      if (addresses[i] > 0) {
        SharedMemory.unmap(addresses[i], arenaBytes);
        addresses[i] = 0;
      }
    }
    if (descriptor >= 0) {
      SharedMemory.close(descriptor);
      descriptor = -1;
    }
  }

  private int indexOf(int process) {
    return Arrays.binarySearch(job.localProcesses(), process);
  }
}
