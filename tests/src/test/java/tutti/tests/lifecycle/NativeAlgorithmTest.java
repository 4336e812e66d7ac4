package tutti.tests.lifecycle;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;
import static tutti.tests.lifecycle.Ranks.rank;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.testng.annotations.Test;
import tutti.Half;
import tutti.spi.NativeAlgorithm.Status;
import tutti.spi.NativeCall;
import tutti.spi.OpClass;
import tutti.tests.launch.Case;
import tutti.tests.launch.Cases;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Project;
import tutti.tests.launch.Unchecked;

/** What a native algorithm is given, and that no fault of its module harms the runtime. */
@Unchecked("the module ends calls on one rank alone, or never")
public class NativeAlgorithmTest {
  private static Launch launch(Class<?> program) {
    return Launch.of(program)
        .ranks(2)
        .classPath(Project.originOf(ScriptedComponent.class).resolve("scripted"));
  }

  @Test
  public void theRuntimeOutlivesAFaultyModule() {
    launch(NativeAlgorithmTest.class)
        .runCases()
        .assertStderrContains("component scripted is off")
        .assertStderrContains("its cookie has 4 bytes");
  }

  @Test
  public void finalizeClosesAModuleWhoseCallNeverEnds() {
    launch(Endless.class).parameter("leak_check", false).run().assertSuccess();
  }

  public static void main(String[] args) throws MPIException {
    Ranks.run(args, new Cases().addAll(NativeAlgorithmTest.class));
  }

  private static Request scan(Intracomm comm, int count) throws MPIException {
    return comm.iScan(new int[count], new int[count], count, MPI.INT, MPI.SUM);
  }

  private static void assertHealthy(Intracomm comm) throws MPIException {
    ScriptedComponent.reset();
    scan(comm, 1).waitFor();
    int[] sum = {1};
    comm.allReduce(sum, 1, MPI.INT, MPI.SUM);
    assertEquals(sum[0], comm.getSize());
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T extends Throwable> Status sneak(Throwable checked) throws T {
    throw (T) checked;
  }

  @Case
  static void aCallNamesItsReductionAndIsUselessAfterwards() throws MPIException {
    List<NativeCall> seen = new ArrayList<>();
    double[] in = {1, 2};
    double[] out = new double[2];
    ScriptedComponent.onPoll =
        call -> {
          seen.add(call);
          assertEquals(
              call.opName() + " " + call.datatypeName() + " " + call.unit(), "MAX DOUBLE 8");
          assertFalse(call.hasFailed());
          call.copy(call.inputArray(), call.input(), call.outputArray(), call.output(), 16);
          return Status.DONE;
        };
    MPI.COMM_WORLD.scan(in, out, 2, MPI.DOUBLE, MPI.MAX);
    assertEquals(out, in);
    MPI.COMM_WORLD.barrier();
    assertEquals(seen.size(), 1, "polls");
    assertThrows(IllegalStateException.class, seen.get(0)::outputArray);
    assertThrows(IllegalStateException.class, () -> seen.get(0).copy(in, 0, out, 0, 8));
    assertHealthy(MPI.COMM_WORLD);
  }

  @Case
  static void anAverageComesAsASumWhichTheRuntimeDivides() throws MPIException {
    ScriptedComponent.onPoll =
        call -> {
          assertEquals(
              call.opName() + " " + call.datatypeName() + " " + call.unit(), "SUM BFLOAT16 2");
          short[] sum = {Half.BFLOAT16.fromFloat(5f * (call.rank() + 1))};
          call.copy(sum, 0, call.outputArray(), call.output(), 2);
          return Status.DONE;
        };
    short[] out = new short[1];
    MPI.COMM_WORLD.scan(new short[1], out, 1, MPI.BFLOAT16, MPI.AVG);
    assertEquals(Half.BFLOAT16.toFloat(out[0]), 5f);
  }

  @Case
  static void aFaultFailsOnlyItsCall() throws MPIException {
    List<Function<NativeCall, Status>> faults =
        List.of(
            call -> null,
            call -> sneak(new IOException("checked")),
            call -> sneak(new UnsatisfiedLinkError("missing")),
            call -> copy(call, 0, 5),
            call -> copy(call, -1, 1),
            call -> copy(call, 0, -1),
            call -> copy(call, Long.MAX_VALUE, 1),
            call -> {
              try {
                MPI.COMM_SELF.barrier();
                return Status.DONE;
              } catch (MPIException refused) {
                return sneak(refused);
              }
            });
    MPI.COMM_SELF.setErrhandler(MPI.ERRORS_RETURN);
    int before = ScriptedComponent.open;
    Intracomm comm = MPI.COMM_WORLD.dup();
    for (Function<NativeCall, Status> fault : faults) {
      for (boolean atStart : new boolean[] {true, false}) {
        ScriptedComponent.onStart =
            call -> atStart && call.bytes() == 4 ? fault.apply(call) : Status.WAITING;
        ScriptedComponent.onPoll = call -> call.bytes() == 4 ? fault.apply(call) : Status.DONE;
        Request earlier = scan(comm, 2);
        Request faulty = scan(comm, 1);
        scan(comm, 2).waitFor();
        earlier.waitFor();
        MPIException error = expectThrows(MPIException.class, faulty::waitFor);
        assertEquals(error.getErrorClass(), MPI.ERR_OTHER);
        boolean callsMpi = fault == faults.get(faults.size() - 1);
        String words = callsMpi ? "may not communicate" : "component scripted failed in scan";
        assertTrue(error.getMessage().contains(words), "" + error);
      }
    }
    assertHealthy(comm);
    comm.free();
    assertEquals(ScriptedComponent.open, before, "open modules");
  }

  private static Status copy(NativeCall call, long to, long bytes) {
    call.copy(new long[1], 0, call.outputArray(), to, bytes);
    return Status.DONE;
  }

  @Case
  static void aFailedCallIsFlaggedAndStaysFailed() throws MPIException {
    List<Boolean> flags = new ArrayList<>();
    ScriptedComponent.onStart =
        call -> {
          flags.add(call.hasFailed());
          return Status.DONE;
        };
    MPIException error = expectThrows(MPIException.class, () -> scanOf(-1));
    assertEquals(error.getErrorClass(), MPI.ERR_COUNT);
    scanOf(1);
    assertEquals(flags, List.of(true, false));
    assertHealthy(MPI.COMM_WORLD);
  }

  private static void scanOf(int count) throws MPIException {
    MPI.COMM_WORLD.scan(new int[1], count, MPI.INT, MPI.SUM);
  }

  @Case
  static void aLongQueueRunsInOrder() throws MPIException {
    List<Long> sizes = new ArrayList<>();
    List<Long> expected = new ArrayList<>();
    ScriptedComponent.onStart =
        call -> {
          sizes.add(call.bytes());
          return sizes.size() == 1 ? Status.WAITING : Status.DONE;
        };
    ScriptedComponent.onPoll = call -> Status.WAITING;
    Request[] requests = new Request[20_000];
    for (int i = 0; i < requests.length; i++) {
      requests[i] = scan(MPI.COMM_WORLD, i % 7);
      expected.add(i % 7 * 4L);
    }
    assertEquals(sizes.size(), 1, "calls started");
    ScriptedComponent.onPoll = call -> Status.DONE;
    Request.waitAll(requests);
    assertEquals(sizes, expected);
    assertHealthy(MPI.COMM_WORLD);
  }

  @Case
  static void cookiesArriveInRankOrder() throws MPIException {
    List<byte[]> seen = new ArrayList<>();
    ScriptedComponent.onConnect = seen::add;
    MPI.COMM_WORLD.dup().free();
    assertEquals(seen.get(0), new byte[] {-1, 0, 0, -1, 0, 1});
    assertHealthy(MPI.COMM_WORLD);
  }

  @Case
  static void aWrongCookieOrRuleOnOneRankTurnsTheModuleOff() throws MPIException {
    int before = ScriptedComponent.open;
    for (boolean cookie : new boolean[] {true, false}) {
      ScriptedComponent.cookieLength = cookie && rank() == 1 ? 4 : 3;
      ScriptedComponent.ops = !cookie && rank() == 1 ? OpClass.ANY : OpClass.PREDEFINED;
      Intracomm comm = MPI.COMM_WORLD.dup();
      assertEquals(ScriptedComponent.open, before, "open modules");
      int[] value = {1};
      comm.scan(value, 1, MPI.INT, MPI.SUM);
      assertEquals(value[0], rank() + 1);
      comm.free();
    }
    assertHealthy(MPI.COMM_WORLD);
  }

  @Case
  static void aFailureToConnectFailsTheCreationOnItsRank() throws MPIException {
    int before = ScriptedComponent.open;
    if (rank() == 0) {
      MPI.COMM_WORLD.dup().free();
    } else {
      ScriptedComponent.onConnect = cookies -> sneak(new IOException("no route"));
      MPIException error = expectThrows(MPIException.class, MPI.COMM_WORLD::dup);
      assertTrue(error.getMessage().contains("component scripted failed to connect"), "" + error);
    }
    assertEquals(ScriptedComponent.open, before, "open modules");
    ScriptedComponent.reset();
    Intracomm next = MPI.COMM_WORLD.dup();
    assertHealthy(next);
    next.free();
  }

  /** Leaves a call that never ends, and another behind it. */
  public static final class Endless {
    private Endless() {}

    public static void main(String[] args) throws MPIException {
      MPI.Init(args);
      Intracomm comm = MPI.COMM_WORLD.dup();
      int open = ScriptedComponent.open;
      ScriptedComponent.onPoll =
          call -> {
            if (ScriptedComponent.open != open) {
              Runtime.getRuntime().halt(3);
            }
            return Status.WAITING;
          };
      scan(comm, 1).free();
      scan(comm, 1).free();
      int[] sum = {1};
      comm.allReduce(sum, 1, MPI.INT, MPI.SUM);
      assertEquals(sum[0], 2);
      comm.free();
      assertEquals(ScriptedComponent.open, open, "open modules");
      MPI.Finalize();
      assertEquals(ScriptedComponent.open, 0, "open modules");
    }
  }
}
