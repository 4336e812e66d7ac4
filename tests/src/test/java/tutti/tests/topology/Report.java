package tutti.tests.topology;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.TreeSet;
import mpi.MPI;
import mpi.MPIException;
import tutti.gpu.DeviceBuffer;

/** A rank that exchanges a large message, and tells on which interfaces its process listens. */
public final class Report {
  private Report() {}

  public static void main(String[] args) throws MPIException, IOException {
    MPI.Init(args);
    int rank = MPI.COMM_WORLD.getRank();
    int other = (rank + 1) % MPI.COMM_WORLD.getSize();
    int[] numbers = new int[1 << 18];
    Arrays.fill(numbers, rank);
    MPI.COMM_WORLD.sendRecvReplace(numbers, numbers.length, MPI.INT, other, 0, other, 0);
    assertEquals(numbers[numbers.length - 1], other);
    String gpu = args.length == 0 ? "" : " GPU " + DeviceBuffer.device();
    System.out.println("rank " + rank + gpu + " listens on " + listening());
    MPI.Finalize();
  }

  private static Set<String> listening() throws IOException {
    TreeSet<String> sockets = new TreeSet<>();
    try (var descriptors = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
      for (Path descriptor : descriptors) {
        if (Files.exists(descriptor)) {
          sockets.add(Files.readSymbolicLink(descriptor).toString());
        }
      }
    }
    TreeSet<String> names = new TreeSet<>();
    for (String line : Files.readAllLines(Path.of("/proc/net/tcp"))) {
      String[] row = line.strip().split("\\s+", -1);
      if (row[3].equals("0A") && sockets.contains("socket:[" + row[9] + "]")) {
        byte[] address = new byte[Integer.BYTES];
        ByteBuffer.wrap(address)
            .order(ByteOrder.nativeOrder())
            .putInt(Integer.parseUnsignedInt(row[1].substring(0, 8), 16));
        names.add(NetworkInterface.getByInetAddress(InetAddress.getByAddress(address)).getName());
      }
    }
    return names;
  }
}
