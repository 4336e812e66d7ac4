package tutti.internal.runtime;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tutti.internal.pml.NetworkTransport;

/**
 * Translates process ids, which mean something only in one process, to and from bytes that mean the
 * same in every job. A process of this job has its rank in {@code COMM_WORLD} as its id. Those of
 * other jobs get ids from the job's size up, and keep them for good.
 *
 * <p>Two jobs never share a host in the host table, even on one machine, because a process can
 * attach only to the shared memory of its own job.
 *
 * <p>Admission must be mutual: Finalize waits for every admitted process that has not disconnected.
 * All calls need the lock, and none waits.
 */
public final class Processes {
  /** A process or a host, as every job knows it. */
  private record Name(long job, int number) {}

  private final int jobSize;
  private final long job;
  private final String selection;
  private final NetworkTransport transport;
  private final Communicators communicators;
  private final Map<Name, Integer> ids = new HashMap<>();
  private final Map<Name, Integer> hosts = new HashMap<>();

  /** By id less the job's size: each foreign process, and its host's number in its own job. */
  private final List<Name> names = new ArrayList<>();

  private final List<Integer> homes = new ArrayList<>();
  private final BitSet connected = new BitSet();

  Processes(
      int jobSize, String selection, NetworkTransport transport, Communicators communicators) {
    this.jobSize = jobSize;
    this.selection = selection;
    this.transport = transport;
    this.communicators = communicators;
    // An address holds a random number, so the first rank's tells jobs apart under any launcher.
    job = Roster.hash(new String(transport.addressOf(0), StandardCharsets.ISO_8859_1));
  }

  /** Returns the bytes from which any process can {@link #admit} these. */
  public byte[] describe(int[] processes) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    byte[] settings = selection.getBytes(StandardCharsets.UTF_8);
    out.writeBytes(ByteBuffer.allocate(8).putInt(processes.length).putInt(settings.length).array());
    out.writeBytes(settings);
    for (int process : processes) {
      Name name = name(process);
      byte[] address = transport.addressOf(process);
      out.writeBytes(
          ByteBuffer.allocate(Long.BYTES + 3 * Integer.BYTES)
              .putLong(name.job)
              .putInt(name.number)
              .putInt(
                  isForeign(process) ? homes.get(process - jobSize) : communicators.hostOf(process))
              .putInt(address.length)
              .array());
      out.writeBytes(address);
    }
    return out.toByteArray();
  }

  /**
   * Returns the ids of described processes, which can then be sent to. If their job selects
   * collectives by other settings it throws and admits none, as that job does with these.
   */
  public int[] admit(byte[] description) {
    ByteBuffer in = ByteBuffer.wrap(description);
    int[] processes = new int[in.getInt()];
    String theirs = new String(counted(in), StandardCharsets.UTF_8);
    if (!theirs.equals(selection)) {
      throw Roster.disagreement("this job", selection, "the other job", theirs);
    }
    for (int i = 0; i < processes.length; i++) {
      Name name = new Name(in.getLong(), in.getInt());
      int host = in.getInt();
      byte[] address = counted(in);
      processes[i] = name.job == job ? name.number : admit(name, host, address);
    }
    return processes;
  }

  private int admit(Name name, int host, byte[] address) {
    int fresh = jobSize + names.size();
    int process = ids.computeIfAbsent(name, unknown -> fresh);
    if (process == fresh) {
      names.add(name);
      homes.add(host);
      communicators.place(process, hosts.computeIfAbsent(new Name(name.job, host), first -> fresh));
    }
    transport.admit(process, address);
    connected.set(process);
    return process;
  }

  private static byte[] counted(ByteBuffer in) {
    byte[] bytes = new byte[in.getInt()];
    in.get(bytes);
    return bytes;
  }

  /** Returns whether a process belongs to another job. */
  public boolean isForeign(int process) {
    return process >= jobSize;
  }

  /** Returns a word for a process that is the same in every job, and names no other. */
  public String label(int process) {
    Name name = name(process);
    return Long.toHexString(name.job) + "." + name.number;
  }

  /** Returns the processes of other jobs that are admitted and not dismissed. */
  public int[] connected() {
    return connected.stream().toArray();
  }

  /** Starts to close the connection to a process of another job. */
  public void dismiss(int process) {
    connected.clear(process);
    transport.dismiss(process);
  }

  private Name name(int process) {
    return isForeign(process) ? names.get(process - jobSize) : new Name(job, process);
  }
}
