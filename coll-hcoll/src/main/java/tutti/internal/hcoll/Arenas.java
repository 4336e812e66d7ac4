package tutti.internal.hcoll;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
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

  /** The address of each local process's arena, or 0 where there is none. */
  private final long[] addresses;

  private final int own;

  /** Regions given back, which peers may still be reading. Those from {@link #fresh} on are new. */
  private final int[] returned;

  private int returnedCount;
  private int fresh;
  private @Nullable String problem;

  /** Makes this process's arena and publishes its name. */
  Arenas(Job job, int regions) {
    this.job = job;
    this.regions = regions;
    addresses = new long[job.localProcesses().length];
    own = indexOf(job.rank());
    returned = new int[regions];
    long arena = Hcoll.createArena(regions * regionBytes, name);
    if (arena < 0) {
      problem = "cannot map shared memory: " + Hcoll.describe(arena);
    } else {
      addresses[own] = arena;
    }
    job.publish(
        NAME_KEY,
        ByteBuffer.allocate(24).putLong(name[0]).putLong(name[1]).putLong(name[2]).array());
  }

  /**
   * Attaches the local peers' arenas, and returns what went wrong for this process, if anything.
   */
  @Nullable String attach() {
    int[] processes = job.localProcesses();
    for (int i = 0; i < processes.length && addresses[own] != 0; i++) {
      ByteBuffer theirs = ByteBuffer.wrap(job.lookup(processes[i], NAME_KEY));
      // A peer without an arena publishes process id 0, and reports that itself.
      if (i != own && theirs.getLong(0) != 0) {
        long arena =
            Hcoll.attachArena(
                regions * regionBytes, theirs.getLong(), theirs.getLong(), theirs.getLong());
        if (arena < 0) {
          problem =
              "cannot attach the shared memory of rank "
                  + processes[i]
                  + ": "
                  + Hcoll.describe(arena);
        } else {
          addresses[i] = arena;
        }
      }
    }
    return problem;
  }

  /** Returns whether a process's arena is mapped here. */
  boolean reaches(int process) {
    int index = indexOf(process);
    return index >= 0 && addresses[index] != 0;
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
      if (addresses[i] != 0) {
        Hcoll.closeArena(addresses[i], regions * regionBytes, i == own ? (int) name[1] : -1);
        addresses[i] = 0;
      }
    }
  }

  private int indexOf(int process) {
    return Arrays.binarySearch(job.localProcesses(), process);
  }
}
