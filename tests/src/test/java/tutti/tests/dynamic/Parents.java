package tutti.tests.dynamic;

import static mpi.MPI.COMM_SELF;
import static mpi.MPI.COMM_WORLD;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static tutti.tests.dynamic.Family.JAVA;
import static tutti.tests.dynamic.Family.assertError;
import static tutti.tests.dynamic.Family.child;
import static tutti.tests.dynamic.Family.hear;
import static tutti.tests.dynamic.Family.info;

import java.util.concurrent.FutureTask;
import mpi.Info;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Request;
import tutti.tests.launch.Case;
import tutti.tests.launch.Cases;

/** The cases of a job of two ranks. */
public final class Parents {
  private static int rank;

  private Parents() {}

  public static void main(String[] args) throws MPIException {
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
    COMM_SELF.setErrhandler(MPI.ERRORS_RETURN);
    rank = COMM_WORLD.getRank();
    new Cases().addAll(Parents.class).run();
    MPI.Finalize();
  }

  @Case
  static void aLaunchedJobHasNoParent() throws MPIException {
    assertTrue(Intercomm.getParent().isNull());
    assertError(MPI.ERR_COMM, "predefined", COMM_WORLD::disconnect);
  }

  @Case
  static void badCommandsFailOnEveryRank() throws MPIException {
    int[] codes = new int[3];
    assertError(
        MPI.ERR_SPAWN, "no-such", () -> COMM_WORLD.spawn("no-such", null, 2, null, 1, codes));
    assertEquals(codes, new int[] {MPI.ERR_SPAWN, MPI.ERR_SPAWN, 0});
    Info lost = info("wdir", "/no/such");
    assertError(MPI.ERR_SPAWN, "/no/such", () -> COMM_WORLD.spawn(JAVA, null, 1, lost, 0, null));
    assertError(MPI.ERR_ARG, "maxprocs", () -> COMM_WORLD.spawn(JAVA, null, -1, null, 0, null));
    assertError(MPI.ERR_ROOT, "2", () -> COMM_WORLD.spawn(JAVA, null, 1, null, 2, null));
    String[] zero = {"a\0b"};
    assertError(MPI.ERR_ARG, "zero", () -> COMM_WORLD.spawn(JAVA, zero, 1, null, 0, null));
  }

  @Case
  static void badPortsFailOnEveryRank() throws MPIException {
    String closed = Intracomm.openPort();
    Intracomm.closePort(closed);
    for (String port : new String[] {closed, "junk", "", null, "x".repeat(2000)}) {
      assertError(MPI.ERR_PORT, "connect", () -> COMM_WORLD.connect(port, 0));
      assertError(MPI.ERR_PORT, "accept", () -> COMM_WORLD.accept(port, 1));
      assertError(MPI.ERR_PORT, "closePort", () -> Intracomm.closePort(port));
    }
  }

  @Case
  static void closingAPortEndsTheWaitsAtIt() throws Exception {
    for (boolean accepts : new boolean[] {true, false}) {
      String port = Intracomm.openPort();
      FutureTask<Void> waiter =
          new FutureTask<>(
              () -> assertError(MPI.ERR_PORT, "closed", () -> meet(port, accepts)), null);
      new Thread(waiter).start();
      Thread.sleep(50);
      Intracomm.closePort(port);
      waiter.get();
    }
  }

  private static Intercomm meet(String port, boolean accepts) throws MPIException {
    return accepts ? COMM_SELF.accept(port, 0) : COMM_SELF.connect(port, 0);
  }

  @Case
  static void namesLastFromPublishToUnpublish() throws MPIException {
    String name = "pmix.\u00e9 " + "long".repeat(200);
    assertError(MPI.ERR_NAME, "not published", () -> Intracomm.lookupName(name));
    COMM_WORLD.barrier();
    if (rank == 0) {
      Intracomm.publishName(name, "somewhere");
    }
    COMM_WORLD.barrier();
    assertEquals(Intracomm.lookupName(name), "somewhere");
    assertError(MPI.ERR_SERVICE, "already", () -> Intracomm.publishName(name, "elsewhere"));
    assertError(MPI.ERR_SERVICE, "elsewhere", () -> Intracomm.unpublishName(name, "elsewhere"));
    COMM_WORLD.barrier();
    if (rank == 0) {
      Intracomm.unpublishName(name, "somewhere");
    }
    COMM_WORLD.barrier();
    assertError(MPI.ERR_NAME, "not published", () -> Intracomm.lookupName(name));
  }

  @Case
  static void ranksOfOneJobMeetAtAPortAndDisconnectWaits() throws MPIException {
    String port = Intracomm.openPort();
    Intracomm.publishName("rank " + rank, port);
    COMM_WORLD.barrier();
    for (int again = 0; again < 3; again++) {
      Intercomm other = meet(Intracomm.lookupName("rank 0"), rank == 0);
      Family.mergeAndCompute(other, rank == 1);
      int[] got = new int[100_000];
      int[] sent = new int[got.length];
      sent[sent.length - 1] = 7;
      Request receive = other.iRecv(got, got.length, MPI.INT, 0, 0);
      other.iSend(sent, sent.length, MPI.INT, 0, 0).free();
      Request idle = other.sendInit(sent, 1, MPI.INT, 0, 1);
      Message claimed = new Message();
      claimed.mProbe(MPI.PROC_NULL, 0, other);
      other.disconnect();
      idle.free();
      claimed.mRecv(got, 0, MPI.INT);
      assertEquals(got[got.length - 1], 7);
      assertTrue(other.isNull() && receive.test());
    }
  }

  @Case
  static void spawnMultipleGivesEachCommandItsOwn() throws MPIException {
    int[] codes = {-1, -1, -1, -1};
    Intercomm children =
        rank == 0
            ? COMM_WORLD.spawnMultiple(null, null, null, null, 1, codes)
            : COMM_WORLD.spawnMultiple(
                new String[] {JAVA, "java"},
                new String[][] {child("report", "a b"), child("report", "c")},
                new int[] {1, 2},
                new Info[] {
                  info("env", "GREETING=hi"),
                  info("wdir", "/usr", "path", System.getProperty("java.home") + "/bin")
                },
                1,
                codes);
    assertEquals(codes, new int[] {0, 0, 0, -1});
    if (rank == 0) {
      String here = System.getProperty("user.dir");
      assertEquals(hear(children, 0), "a b|0|" + here + "|hi|MPI_COMM_PARENT");
      assertEquals(hear(children, 1), "c|1|/usr|null|MPI_COMM_PARENT");
      assertEquals(hear(children, 2), "c|1|/usr|null|MPI_COMM_PARENT");
    }
    Family.mergeAndCompute(children, false);
    children.disconnect();
  }

  /** Neither client disconnects, so both are in Finalize before this job is. */
  @Case
  static void twoJobsQueueAtOnePort() throws MPIException {
    String port = Intracomm.openPort();
    if (rank == 1) {
      Intracomm.publishName("server", port);
    }
    COMM_WORLD.barrier();
    Family.spawn(COMM_SELF, 1, "client", "server").disconnect();
    for (int clients = 0; clients < 2; clients++) {
      Intercomm client = COMM_WORLD.accept(rank == 1 ? port : null, 1);
      Family.mergeAndCompute(client, false);
      if (rank == 0) {
        assertEquals(hear(client, 0), "done");
      }
      client.free();
    }
  }
}
