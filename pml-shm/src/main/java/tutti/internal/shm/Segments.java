package tutti.internal.shm;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.jni.SharedMemory;
import tutti.internal.job.Job;
import tutti.internal.memory.Memory;

/**
 * The host's segments, laid out as ring.h shows. A rank maps all of its own, and of each peer's the
 * header and the ring that leads here.
 */
final class Segments {
  private static final String NAME_KEY = "tutti.shm";

  /** The largest page size of the systems that Tutti runs on. */
  private static final int PAGE = 64 << 10;

  /** Above this many ranks on a host, rings are half as long. */
  private static final int MANY_RANKS = 32;

  private final Job job;
  private final int[] processes;
  private final int self;
  private final long headerBytes;
  private final long ringBytes;
  private final long segmentBytes;

  // What is mapped of each segment, or 0 or less. This rank's own is one mapping, at its header.
  private final long[] headers;
  private final long[] rings;

  private final int descriptor;

  /** Makes this rank's segment, and tells the peers where it is, or that there is none. */
  Segments(Job job) {
    this.job = job;
    processes = job.localProcesses();
    self = Arrays.binarySearch(processes, job.rank());
    int usedHeaderBytes = Shm.FLAGS_OFFSET + processes.length;
    headerBytes = (usedHeaderBytes + PAGE - 1L) / PAGE * PAGE;
    ringBytes = processes.length > MANY_RANKS ? 128 << 10 : 256 << 10;
    segmentBytes = headerBytes + processes.length * ringBytes;
    headers = new long[processes.length];
    rings = new long[processes.length];
    descriptor = SharedMemory.create("tutti-shm", segmentBytes);
    long own = descriptor < 0 ? descriptor : SharedMemory.reserve(descriptor, 0, usedHeaderBytes);
    headers[self] = own < 0 ? own : SharedMemory.map(descriptor, 0, segmentBytes);
  }

  void publish() {
    long nonce = System.nanoTime() ^ System.currentTimeMillis() << 22;
    int pid = headers[self] < 0 ? 0 : SharedMemory.pid();
    if (pid != 0) {
      Memory.copy(new long[] {nonce}, 0, null, headers[self], Long.BYTES);
    }
    job.publish(
        NAME_KEY, ByteBuffer.allocate(16).putInt(pid).putInt(descriptor).putLong(nonce).array());
  }

  /** See {@link tutti.internal.pml.LocalTransport#attach}. */
  @Nullable String attach() {
    long own = headers[self];
    if (own < 0) {
      return "it cannot map shared memory (" + SharedMemory.describe(own) + "); raise its limits";
    }
    if (!Shm.open(self, processes, descriptor, headerBytes, ringBytes)) {
      throw new Failure(ErrorClass.NO_MEM, "no memory for the table of peers; free some and retry");
    }
    for (int peer = 0; peer < processes.length; peer++) {
      long out = own + headerBytes + peer * ringBytes;
      long in = peer == self ? out : map(peer);
      if (in < 0) {
        return "it cannot attach the shared memory of rank "
            + processes[peer]
            + " ("
            + SharedMemory.describe(in)
            + "); run a host's ranks as one user in one PID namespace";
      }
      // A peer without a segment has its own failure to report.
      if (in > 0) {
        Shm.connect(peer, headers[peer], in, out);
      }
    }
    return null;
  }

  /** Returns the address of the ring from a peer, 0 if that has no segment, or a negated errno. */
  private long map(int peer) {
    ByteBuffer name = ByteBuffer.wrap(job.lookup(processes[peer], NAME_KEY));
    if (name.getInt(0) == 0) {
      return 0;
    }
    int theirs = SharedMemory.open(name.getInt(), name.getInt(), segmentBytes, name.getLong());
    if (theirs < 0) {
      return theirs;
    }
    headers[peer] = SharedMemory.map(theirs, 0, headerBytes);
    rings[peer] = SharedMemory.map(theirs, headerBytes + self * ringBytes, ringBytes);
    SharedMemory.close(theirs);
    return headers[peer] < 0 ? headers[peer] : rings[peer];
  }

  void close() {
    Shm.close();
    for (int peer = 0; peer < processes.length; peer++) {
      if (headers[peer] > 0) {
        SharedMemory.unmap(headers[peer], peer == self ? segmentBytes : headerBytes);
      }
      if (rings[peer] > 0) {
        SharedMemory.unmap(rings[peer], ringBytes);
      }
    }
    if (descriptor >= 0) {
      SharedMemory.close(descriptor);
    }
  }
}
