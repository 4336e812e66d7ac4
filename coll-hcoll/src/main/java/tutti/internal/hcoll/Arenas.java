package tutti.internal.hcoll;

import java.nio.ByteBuffer;
import java.util.Arrays;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.job.Job;

/**
 * This host's shared memory: one arena for each process, divided into regions. This process leases
 * its own regions to communicators, which takes no system call.
 */
final class Arenas {
  static final int NO_LEASE = -1;

  private static final String NAME_KEY = "tutti.hcoll";

  private final Job job;
  private final int regions;
  private final long regionBytes = Hcoll.regionBytes();
  private final long[] name = new long[3];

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
    addresses[own] = Hcoll.createArena(regions * regionBytes, name);
    if (addresses[own] < 0) {
      name[0] = 0;
    }
  }

  /** Tells the peers where to find this process's arena. */
  void publish() {
    job.publish(
        NAME_KEY,
        ByteBuffer.allocate(24).putLong(name[0]).putLong(name[1]).putLong(name[2]).array());
  }

  /** Attaches the local peers' arenas. A peer that has none publishes process id 0. */
  void attach() {
    int[] processes = job.localProcesses();
    for (int i = 0; i < processes.length && addresses[own] > 0; i++) {
      ByteBuffer theirs = ByteBuffer.wrap(job.lookup(processes[i], NAME_KEY));
      if (i != own && theirs.getLong(0) != 0) {
        addresses[i] =
            Hcoll.attachArena(
                regions * regionBytes, theirs.getLong(), theirs.getLong(), theirs.getLong());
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
                  + Hcoll.describe(addresses[own])
                  + "); raise its limits or lower coll_hcoll_regions"
              : "it cannot attach the shared memory of rank "
                  + process
                  + " ("
                  + Hcoll.describe(peer)
                  + "); run a host's ranks as one user in one PID namespace";
      throw new Failure(ErrorClass.OTHER, problem + ", or set coll=^hcoll");
    }
    return peer != 0;
  }

  long address(int process, int lease) {
    return addresses[indexOf(process)] + lease * regionBytes;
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
        Hcoll.closeArena(addresses[i], regions * regionBytes, i == own ? (int) name[1] : -1);
        addresses[i] = 0;
      }
    }
  }

  private int indexOf(int process) {
    return Arrays.binarySearch(job.localProcesses(), process);
  }
}
