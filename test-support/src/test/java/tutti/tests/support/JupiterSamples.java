package tutti.tests.support;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.Comm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DisplayNameGeneration;
import org.junit.jupiter.api.DisplayNameGenerator;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import tutti.Communicator;
import tutti.test.MpiTest;

/** A user's JUnit tests. */
class JupiterSamples {
  static final String SOON = "-Dtutti.diag_timeout=4s";
  private static final String NEVER = "-Dtutti.diag_timeout=off";

  private static int rank() throws MPIException {
    return MPI.COMM_WORLD.getRank();
  }

  @MpiTest(ranks = {1, 2})
  void prints(Intracomm world) throws MPIException {
    assertSame(MPI.COMM_WORLD, world);
    System.out.println("größe " + world.getSize());
    System.err.print("no line end");
  }

  @MpiTest(ranks = 2)
  void printsItsProcess() throws MPIException {
    if (rank() == 0) {
      System.out.println(ProcessHandle.current().pid());
    }
  }

  @MpiTest(ranks = 2, jvmArgs = "-Dsample.given=1")
  void inherits() {
    assertEquals("a b", System.getProperty("sample.set"));
    assertEquals("1", System.getProperty("sample.given"));
    assertTrue(JupiterSamples.class.desiredAssertionStatus());
  }

  @MpiTest(ranks = 2)
  void failsEverywhere() throws MPIException {
    MPI.COMM_WORLD.barrier();
    throw new IllegalStateException("on " + rank(), new IOException("the cause"));
  }

  @MpiTest(ranks = 2)
  void skips() {
    assumeTrue(false, "no GPU");
  }

  @MpiTest(ranks = 2)
  void skipsOnOneAndFailsLater() throws Exception {
    assumeTrue(rank() == 0);
    Thread.sleep(1500);
    assertEquals("early", "late");
  }

  @MpiTest(ranks = 2, jvmArgs = SOON)
  void skipsWhileOneWaits() throws MPIException {
    assumeTrue(rank() == 0, "not rank 0");
    MPI.COMM_WORLD.barrier();
  }

  @MpiTest(ranks = 2, jvmArgs = SOON)
  void deadlocks() throws MPIException {
    MPI.COMM_WORLD.recv(new int[1], 1, MPI.INT, 1 - rank(), 0);
  }

  @MpiTest(ranks = 2, jvmArgs = SOON)
  void waitsForAFinishedRank() throws MPIException {
    if (rank() == 0) {
      deadlocks();
    }
  }

  @MpiTest(ranks = 2)
  void errsFatally() throws MPIException {
    if (rank() == 1) {
      MPI.COMM_WORLD.send(new int[1], 1, MPI.INT, 77, 0);
    }
  }

  @MpiTest(ranks = {1, 2})
  void exits(Comm world) throws MPIException {
    if (rank() == world.getSize() - 1) {
      System.exit(0);
    }
  }

  @MpiTest(ranks = 2)
  void isKilled() throws Exception {
    if (rank() == 1) {
      new ProcessBuilder("sh", "-c", "kill -KILL " + ProcessHandle.current().pid()).start();
      Thread.sleep(Long.MAX_VALUE);
    }
  }

  @Timeout(3)
  @MpiTest(ranks = 2)
  void timesOut() throws InterruptedException {
    Thread.sleep(Long.MAX_VALUE);
  }

  @MpiTest(ranks = 2)
  void changesSettings() throws MPIException {
    MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
    MPI.COMM_SELF.setName("changed");
    MPI.attachBuffer(new byte[1000]);
    System.setProperty("sample.changed", "true");
    System.out.close();
    Thread.currentThread().interrupt();
    System.err.println("interrupted");
  }

  @MpiTest(ranks = 2)
  void leavesAMessage() throws MPIException {
    MPI.COMM_WORLD.send(new int[] {-1}, 1, MPI.INT, 1 - rank(), 0);
  }

  @MpiTest(ranks = 2)
  void leavesAReceive() throws MPIException {
    MPI.COMM_WORLD.iRecv(new int[1], 1, MPI.INT, 1 - rank(), 0);
  }

  @MpiTest(ranks = 2)
  @SuppressWarnings("FutureReturnValueIgnored")
  void leavesAFuture(Communicator world) {
    world.receiveAsync(int[].class, Communicator.ANY);
  }

  @MpiTest(ranks = 2)
  void leavesACollective() throws MPIException {
    if (rank() == 0) {
      MPI.COMM_WORLD.bcast(new int[] {-1}, 1, MPI.INT, 0);
    }
  }

  @MpiTest(ranks = 2)
  void finalises() throws MPIException {
    MPI.Finalize();
  }

  @MpiTest(ranks = 2)
  void findsAllAsNew(Intracomm world) throws MPIException {
    int[] value = {rank()};
    world.sendRecvReplace(value, 1, MPI.INT, 1 - rank(), 0, 1 - rank(), 0);
    assertEquals(1 - rank(), value[0]);
    world.bcast(value, 1, MPI.INT, 0);
    assertEquals(1, value[0]);
    assertEquals("MPI_COMM_SELF", MPI.COMM_SELF.getName());
    assertNull(System.getProperty("sample.changed"));
    assertFalse(Thread.interrupted());
    world.setErrhandler(MPI.ERRORS_RETURN);
    assertThrows(MPIException.class, MPI::detachBuffer);
  }

  /** Each rank marks a folder, and waits until it has as many files as the property says. */
  @MpiTest(ranks = 2)
  void meets() throws Exception {
    Path folder = Path.of(System.getProperty("sample.folder"));
    Files.createFile(folder.resolve("rank" + ProcessHandle.current().pid()));
    while (folder.toFile().list().length < Integer.getInteger("sample.files")) {
      Thread.sleep(20);
    }
  }

  @MpiTest(ranks = 2)
  void meetsToo() throws Exception {
    meets();
  }

  @MpiTest(ranks = 0)
  void hasNoRanks() {}

  @MpiTest(ranks = 2, jvmArgs = "-XX:+NoSuchOption")
  void hasABadOption() {}

  @Test
  @MpiTest(ranks = 2)
  void hasTwoAnnotations() {}

  /** JUnit asks for display names before it starts a class. */
  @DisplayNameGeneration(SlowStart.Names.class)
  static class SlowStart {
    static class Names extends DisplayNameGenerator.Standard {
      @Override
      public String generateDisplayNameForClass(Class<?> type) {
        delayRankOne();
        return "slow start";
      }
    }

    @MpiTest(ranks = 2, jvmArgs = SOON)
    void meets(Intracomm world) throws MPIException {
      world.barrier();
    }
  }

  /** By default, for longer than {@link #SOON}. */
  static void delayRankOne() {
    try {
      if (MPI.isInitialized() && rank() == 1) {
        Thread.sleep(Long.getLong("sample.delay", 6000));
      }
    } catch (InterruptedException | MPIException e) {
      throw new AssertionError(e);
    }
  }

  static class Lifecycle {
    private Intracomm own;

    @BeforeAll
    static void beforeAll() throws MPIException {
      System.out.println("beforeAll " + MPI.isInitialized());
    }

    @BeforeEach
    void beforeEach(Intracomm world) throws MPIException {
      own = world.dup();
      System.out.println("beforeEach");
    }

    @AfterEach
    void afterEach() throws MPIException {
      own.barrier();
      own.free();
      System.out.println("afterEach");
    }

    @AfterAll
    static void afterAll() {
      System.out.println("afterAll");
    }

    @MpiTest(ranks = 3, jvmArgs = NEVER)
    void failsWhileOthersWait() throws MPIException {
      assertEquals(0, rank() % 2, "even");
      MPI.COMM_WORLD.barrier();
    }

    @Nested
    class Inner {
      @MpiTest(ranks = 1)
      void usesAnExtension(@TempDir Path folder) throws MPIException {
        System.out.println("test " + Files.isDirectory(folder) + " " + own.getSize());
      }
    }
  }
}
