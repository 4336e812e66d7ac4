package tutti.tests.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static mpi.MPI.COMM_WORLD;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import mpi.MPI;
import tutti.Ranks;

/** The programs of these tests. The first argument names one. */
public final class Scenes {
  static final int LINES = 300;

  private Scenes() {}

  public static void main(String[] args) throws Exception {
    if (System.getProperty("launch") != null) {
      Ranks.launch(Integer.getInteger("launch"));
    }
    if (args[0].equals("noMpi") || (args[0].equals("skipInit") && isLast())) {
      System.out.println("no MPI");
      return;
    }
    MPI.Init(args);
    int rank = COMM_WORLD.getRank();
    switch (args[0]) {
      case "arguments" -> System.out.println(Arrays.toString(args) + System.getProperty("p"));
      case "lines" -> printInPieces(rank);
      case "bytes" -> {
        if (rank == 0) {
          System.out.writeBytes(noise());
        }
      }
      case "input" -> {
        System.out.print(rank == 0 ? "name? " : "");
        String line = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
        System.out.println("rank " + rank + " read " + line);
      }
      case "process" -> describeProcess(rank);
      case "exit" -> {
        if (rank == Integer.parseInt(args[1])) {
          System.out.print("last words");
          System.exit(7);
        }
        COMM_WORLD.recv(null, 0, MPI.INT, MPI.ANY_SOURCE, 0);
      }
      case "pause" -> {
        if (rank == 1) {
          Thread.sleep(1000L * (args.length > 1 ? Integer.parseInt(args[1]) : 2));
        }
        COMM_WORLD.barrier();
      }
      case "stay" -> {
        long child = new ProcessBuilder("sleep", "600").start().pid();
        COMM_WORLD.barrier();
        System.out.println(rank + " " + ProcessHandle.current().pid() + " " + child);
        COMM_WORLD.recv(null, 0, MPI.INT, MPI.ANY_SOURCE, 0);
      }
      case "orphan" -> awaitOrphansEnd();
      case "late" -> Ranks.launch(2);
      default -> {}
    }
    MPI.Finalize();
    if (args[0].equals("afterFinalize")) {
      if (rank == 1) {
        System.exit(5);
      }
      Thread.sleep(500);
      System.out.println("rank " + rank + " went on");
    }
  }

  private static boolean isLast() {
    return "2".equals(System.getenv("MPI_TUTTI_RANK"));
  }

  static byte[] noise() {
    byte[] bytes = new byte[3 << 20];
    new Random(1).nextBytes(bytes);
    // A line that is longer than the launcher holds.
    Arrays.fill(bytes, 1000, 2 << 20, (byte) 0xff);
    return bytes;
  }

  static String line(int rank, int number) {
    return rank + ":" + number + ":" + "x".repeat(number % 7 == 0 ? 20_000 : 10) + ":" + rank;
  }

  private static void printInPieces(int rank) {
    for (int number = 0; number < LINES; number++) {
      String line = line(rank, number);
      System.out.print(line.substring(0, 5));
      System.out.println(line.substring(5));
    }
  }

  /** Returns once the launcher has reaped a process that has outlived its parent. */
  private static void awaitOrphansEnd() throws Exception {
    Process shell = new ProcessBuilder("sh", "-c", "sleep 0.1 & echo $!").start();
    Path orphan = Path.of("/proc", shell.inputReader(UTF_8).readLine());
    while (Files.exists(orphan)) {
      Thread.sleep(50);
    }
  }

  private static void describeProcess(int rank) throws Exception {
    String cpus =
        Files.readString(Path.of("/proc/self/status")).split("Cpus_allowed_list:\\s*", 2)[1];
    String maps = Files.readString(Path.of("/proc/self/maps"));
    System.out.printf(
        "rank %d of %d: cpus=%s libraries=%b agent=%b%n",
        rank,
        COMM_WORLD.getSize(),
        cpus.lines().findFirst().orElseThrow(),
        maps.contains("libuc") || maps.contains("libpmix"),
        ManagementFactory.getRuntimeMXBean().getInputArguments().toString().contains("jdwp"));
  }
}
