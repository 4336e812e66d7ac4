package tutti.tests.lifecycle;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;
import static tutti.tests.lifecycle.Ranks.rank;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.spi.Collective;
import tutti.tests.contract.Attempt;
import tutti.tests.launch.Case;
import tutti.tests.launch.Cases;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Mirror;
import tutti.tests.launch.Result;

/** Persistent collectives start in any order, any number of times, and outlive their handles. */
public class PersistentTest {
  private static final int RANKS = InFlightTest.RANKS;
  private static final int[] SIZES = {24, 3000, 300_000};
  private static final int RUNS = 4;

  @DataProvider
  public Object[][] modules() {
    return new Object[][] {{"coll", "base,hcoll"}, {"coll", "base"}, {"coll_hcoll_radix", "2"}};
  }

  @Test(dataProvider = "modules")
  public void persistentCollectivesAreIndependent(String parameter, String value) {
    Result result =
        Launch.of(PersistentTest.class)
            .ranks(RANKS)
            .parameter(parameter, value)
            .parameter("coll_verbose", true)
            .runCases();
    long tables = result.stderr().lines().filter(line -> line.contains("collectives of")).count();
    assertEquals(tables, 1 + SIZES.length, "tables, for the world and the program's duplicates");
  }

  public static void main(String[] args) throws MPIException {
    Ranks.run(args, addTo(new Cases()));
  }

  static Cases addTo(Cases cases) {
    for (int bytes : SIZES) {
      cases.add("any order/" + bytes, () -> startInAnyOrder(bytes));
    }
    return cases.addAll(PersistentTest.class);
  }

  /** Each rank has its own order in each run, with the parent's collectives somewhere in it. */
  private static void startInAnyOrder(int bytes) throws Exception {
    Intracomm parent = MPI.COMM_WORLD.dup();
    List<Attempt> attempts = new ArrayList<>();
    List<Prequest> requests = new ArrayList<>();
    for (Collective collective : Ranks.collectives()) {
      Attempt attempt = Attempt.persistent(collective, bytes, parent, bytes + attempts.size());
      attempts.add(attempt);
      requests.add((Prequest) attempt.call());
      attempt.freeHandles();
    }
    Random own = new Random(31L * bytes + rank());
    for (int run = 0; run < RUNS; run++) {
      if (run == RUNS - 1) {
        parent.free();
        Ranks.collectAndScribble();
      }
      // A run on zeros shows up a later one that reuses its operands or results.
      boolean zeros = run % 2 == 0;
      for (Attempt attempt : attempts) {
        attempt.refill(zeros);
      }
      Collections.shuffle(requests, own);
      int place = own.nextInt(requests.size());
      for (int i = 0; i < requests.size(); i++) {
        if (i == place && !parent.isNull()) {
          int[] sum = {run};
          parent.allReduce(sum, 1, MPI.INT, MPI.SUM);
          assertEquals(sum[0], RANKS * run);
        }
        requests.get(i).start();
      }
      Request.waitAll(requests.toArray(Request[]::new));
      if (!zeros) {
        for (Attempt attempt : attempts) {
          attempt.verify();
        }
      }
    }
    attempts.forEach(Attempt::closeBuffers);
    for (Prequest request : requests) {
      request.free();
    }
  }

  /** The root may run ahead, so several runs' messages are under way at once. */
  @Case
  static void runsMatchInOrderAndNeedNoFree() throws MPIException {
    int[] value = new int[1];
    Mirror mirror = Mirror.of(value);
    Prequest bcast = MPI.COMM_WORLD.bcastInit(mirror.buffer(), 1, MPI.INT, 0);
    for (int run = 0; run < 200; run++) {
      value[0] = rank() == 0 ? run : -1;
      mirror.store();
      bcast.start();
      bcast.waitFor();
      mirror.fetch();
      assertEquals(value[0], run);
    }
    mirror.close();
    assertFalse(bcast.isNull());
  }

  @Case
  static void aRefusedCallWaitsForNobodyAndTakesNoPlace() throws MPIException {
    int[] sum = {1};
    if (rank() == 1) {
      MPIException refusal =
          expectThrows(
              MPIException.class, () -> MPI.COMM_WORLD.reduceInit(sum, 1, MPI.INT, MPI.SUM, RANKS));
      assertEquals(refusal.getErrorClass(), MPI.ERR_ROOT);
      assertTrue(refusal.getMessage().contains("reduceInit on rank 1"), refusal.getMessage());
    }
    MPI.COMM_WORLD.scan(sum, 1, MPI.INT, MPI.SUM);
    assertEquals(sum[0], rank() + 1);
  }

  @Case
  static void anActiveRequestRefusesAStartAndMayBeFreed() throws MPIException {
    int[] sum = {1};
    Mirror mirror = Mirror.of(sum);
    Prequest request = MPI.COMM_WORLD.allReduceInit(mirror.buffer(), 1, MPI.INT, MPI.SUM);
    if (rank() == 0) {
      request.start();
      assertEquals(
          expectThrows(MPIException.class, request::start).getErrorClass(), MPI.ERR_REQUEST);
      request.free();
      mirror.close();
    }
    MPI.COMM_WORLD.barrier();
    if (rank() > 0) {
      request.start();
      request.waitFor();
      mirror.fetch();
      mirror.close();
      assertEquals(sum[0], RANKS);
      request.free();
    }
  }
}
