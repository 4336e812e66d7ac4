package tutti.tests.contract;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.MPI;
import mpi.MPIException;
import tutti.tests.launch.Case;
import tutti.tests.launch.Cases;

/**
 * A job across hosts that asks each host's kernel which way the bytes went. Its arguments give the
 * number of each rank's host.
 */
public final class Traffic {
  private static final int BYTES = 8 << 20;

  /** More than all the headers, barriers and talk with the launcher during one transfer. */
  private static final int NOISE = BYTES / 8;

  private static final int LARGEST_SEGMENT = 64 << 10;

  private static List<String> hosts;
  private static int rank;

  /** What a host has received. */
  private record Counters(long fromOthers, long fromItself, long tcpSegments) {
    static Counters read() throws IOException {
      List<String[]> tcp =
          Files.readAllLines(Path.of("/proc/net/snmp")).stream()
              .filter(line -> line.startsWith("Tcp:"))
              .map(line -> line.split(" ", -1))
              .toList();
      String segments = tcp.get(1)[List.of(tcp.get(0)).indexOf("InSegs")];
      return new Counters(received("eth0"), received("lo"), Long.parseLong(segments));
    }

    private static long received(String device) throws IOException {
      Path file = Path.of("/sys/class/net", device, "statistics/rx_bytes");
      return Long.parseLong(Files.readAllLines(file).get(0));
    }

    static Counters during(Cases.Body transfer) throws Exception {
      MPI.COMM_WORLD.barrier();
      Counters before = read();
      MPI.COMM_WORLD.barrier();
      transfer.run();
      MPI.COMM_WORLD.barrier();
      Counters after = read();
      return new Counters(
          after.fromOthers - before.fromOthers,
          after.fromItself - before.fromItself,
          after.tcpSegments - before.tcpSegments);
    }
  }

  private Traffic() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    hosts = List.of(args);
    rank = MPI.COMM_WORLD.getRank();
    new Cases().addAll(Traffic.class).run();
    MPI.Finalize();
  }

  private static Comm neighbours() throws MPIException {
    return MPI.COMM_WORLD.splitType(Comm.TYPE_SHARED, -rank, MPI.INFO_NULL);
  }

  @Case
  static void ranksAreWhereTheyWereSent() throws MPIException {
    assertEquals(MPI.getProcessorName(), "host" + hosts.get(rank));
  }

  @Case
  static void splitTypeJoinsTheRanksOfOneHostInOrderOfKey() throws MPIException {
    int[] expected =
        IntStream.iterate(hosts.size() - 1, r -> r >= 0, r -> r - 1)
            .filter(r -> hosts.get(r).equals(hosts.get(rank)))
            .toArray();
    Comm local = neighbours();
    int[] members = new int[local.getSize()];
    local.allGather(new int[] {rank}, 1, MPI.INT, members, 1, MPI.INT);
    local.free();
    assertEquals(members, expected);
  }

  @Case
  static void ranksOfOneHostUseNoNetwork() throws Exception {
    Comm local = neighbours();
    int next = (local.getRank() + 1) % local.getSize();
    byte[] data = new byte[BYTES];
    Counters seen =
        Counters.during(
            () -> {
              local.allReduce(data, BYTES, MPI.BYTE, MPI.BOR);
              local.sendRecvReplace(data, BYTES, MPI.BYTE, next, 0, MPI.ANY_SOURCE, 0);
            });
    local.free();
    assertTrue(seen.fromOthers + seen.fromItself < NOISE, seen.toString());
  }

  @Case
  static void aBroadcastEntersEachHostOnceOverTcp() throws Exception {
    int root = hosts.size() - 1;
    byte[] data = new byte[BYTES];
    Counters seen = Counters.during(() -> MPI.COMM_WORLD.bcast(data, BYTES, MPI.BYTE, root));
    assertTrue(seen.fromOthers < BYTES + NOISE && seen.fromItself < NOISE, seen.toString());
    if (!hosts.get(rank).equals(hosts.get(root))) {
      assertTrue(seen.fromOthers >= BYTES, seen.toString());
      assertTrue(seen.tcpSegments >= BYTES / LARGEST_SEGMENT, seen.toString());
    }
  }
}
