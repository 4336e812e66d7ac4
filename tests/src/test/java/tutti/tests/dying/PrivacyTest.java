package tutti.tests.dying;

import static mpi.MPI.COMM_WORLD;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import mpi.MPI;
import org.testng.SkipException;
import org.testng.annotations.Test;
import tutti.tests.launch.Launch;

/** A running job's shared memory is its user's alone, and has no name that could outlive it. */
public class PrivacyTest {
  private static final String PID = Long.toString(ProcessHandle.current().pid());

  @Test
  public void keepsMemoryAndLibrariesPrivate() throws Exception {
    check(Launch.of(PrivacyTest.class), false);
    check(onUcx(), false);
  }

  @Test(groups = "full")
  public void doesSoOnANewUcx() throws Exception {
    check(onUcx().newUcx(), false);
  }

  @Test(groups = "full")
  public void refusesAnotherUserOfTheSameGroup() throws Exception {
    if (!System.getProperty("user.name").equals("root")) {
      throw new SkipException("only root can act as a second user");
    }
    check(Launch.of(PrivacyTest.class), true);
    check(onUcx(), true);
  }

  private static Launch onUcx() {
    return Launch.of(PrivacyTest.class).parameter("pml", "ucx").env("UCX_TLS", "sm,self");
  }

  /** Offers the job a temporary folder in which anyone could swap a library. */
  private static void check(Launch launch, boolean withStranger) throws Exception {
    Path open = Files.createTempDirectory("tutti-open");
    try {
      Files.setPosixFilePermissions(open, PosixFilePermissions.fromString("rwxrwxrwx"));
      launch.property("java.io.tmpdir", open).args(withStranger).run().assertSuccess();
    } finally {
      Files.delete(open);
    }
  }

  public static void main(String[] args) throws Exception {
    boolean withStranger = Boolean.parseBoolean(args[0]);
    MPI.Init(args);
    // Unexpected messages make UCX add segments.
    int peer = 1 - COMM_WORLD.getRank();
    byte[] message = new byte[1000];
    for (int i = 0; i < 2000; i++) {
      if (peer == 1) {
        COMM_WORLD.send(message, message.length, MPI.BYTE, peer, 0);
      }
    }
    COMM_WORLD.barrier();
    checkMappings();
    checkSegments(withStranger);
    checkFiles(withStranger);
    for (int i = 0; peer == 0 && i < 2000; i++) {
      COMM_WORLD.recv(message, message.length, MPI.BYTE, peer, 0);
    }
    MPI.Finalize();
  }

  private static void checkMappings() throws Exception {
    List<String> mappings = Files.readAllLines(Path.of("/proc/self/maps"));
    mappings.removeIf(line -> !line.matches(".*(libtutti_|/memfd:|/SYSV|/dev/shm/).*"));
    assertFalse(mappings.isEmpty());
    for (String mapping : mappings) {
      assertTrue(mapping.endsWith("(deleted)"), mapping);
      assertFalse(mapping.contains(System.getProperty("java.io.tmpdir")), mapping);
    }
  }

  private static void checkSegments(boolean withStranger) throws Exception {
    int seen = 0;
    for (String line : Files.readAllLines(Path.of("/proc/sysvipc/shm"))) {
      String[] fields = line.strip().split(" +", -1);
      if (fields[4].equals(PID)) {
        seen++;
        assertEquals(fields[2], "1600", "marked for removal, and the owner's alone: " + line);
        if (withStranger) {
          assertOnlyOwnerCan("perl", "-e", "shmread(shift, $b, 0, 1) or exit 1", fields[1]);
        }
      }
    }
    assertEquals(seen > 0, System.getProperty("tutti.pml") != null, "System V segments");
  }

  private static void checkFiles(boolean withStranger) throws Exception {
    int seen = 0;
    for (File descriptor : new File("/proc/" + PID + "/fd").listFiles()) {
      Path link = descriptor.toPath();
      if (descriptor.isFile()
          && Files.readSymbolicLink(link).toString().matches("/(memfd:|dev/shm/).*")) {
        seen++;
        String mode = PosixFilePermissions.toString(Files.getPosixFilePermissions(link));
        assertEquals(mode, "rw-------", Files.readSymbolicLink(link).toString());
        if (withStranger) {
          assertOnlyOwnerCan("head", "-c1", link.toString());
        }
      }
    }
    assertTrue(seen >= 2, "expected an arena and the transport's segments");
  }

  private static void assertOnlyOwnerCan(String... read) throws Exception {
    assertEquals(statusAs("root", read), 0, String.join(" ", read));
    assertNotEquals(statusAs("nobody", read), 0, String.join(" ", read));
  }

  /** The command keeps this process's group. */
  private static int statusAs(String user, String... command) throws Exception {
    List<String> line = new ArrayList<>(List.of("setpriv", "--reuid", user));
    line.addAll(List.of(command));
    return new ProcessBuilder(line).start().waitFor();
  }
}
