package tutti.tests.typed;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;
import static tutti.Reduction.AVG;
import static tutti.Reduction.MAX;
import static tutti.Reduction.SUM;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import mpi.MPI;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.Channel;
import tutti.Communicator;
import tutti.Half;
import tutti.Job;
import tutti.Slice;
import tutti.gpu.DeviceBuffer;
import tutti.test.MpiTest;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Launcher;
import tutti.tests.launch.Result;
import tutti.tests.launch.Unchecked;

/** Runs the typed API's cases, and the jobs that are meant to end badly. */
public class TypedTest {
  @DataProvider(parallel = true)
  Object[] sizes() {
    return new Object[] {1, 2, 6};
  }

  @Test(dataProvider = "sizes")
  public void everyCall(int ranks) {
    Launch.of(World.class).launcher(Launcher.LOCAL).ranks(ranks).runCases();
  }

  @Test
  public void theTraceNamesTheLinesOfFuturesAndTheCheckIsSilent() throws IOException {
    Path trace = Files.createTempFile("typed", ".json");
    try {
      Result result =
          scene("futures").parameter("diag_check", true).parameter("diag_trace", trace).run();
      assertFalse(result.assertSuccess().stderr().contains("diag_check"), result.stderr());
      String events = Files.readString(trace);
      assertTrue(events.contains("TypedTest.java:"));
      assertFalse(events.contains("an unknown line"));
    } finally {
      Files.delete(trace);
    }
  }

  @Test(groups = "full")
  public void everyCallAcrossHosts() {
    Launch.of(World.class).hosts(List.of(1, 2, 1)).runCases();
  }

  @Test(groups = "full")
  public void everyCallOnJdk25() throws Exception {
    Launch.of(World.class).ranks(3).runCasesOnJdk25();
  }

  @Test
  @MpiTest(ranks = 2)
  public void aTestMayTakeEitherCommunicator(Communicator typed) {
    assertSame(typed.toMpi(), MPI.COMM_WORLD);
    assertEquals(typed.allGather(typed.rank()), new int[] {0, 1});
  }

  private static Launch scene(String name) {
    return Launch.of(Scenes.class).launcher(Launcher.LOCAL).args(name);
  }

  @Test
  public void anExceptionInTheBodyEndsTheJobWithItsTrace() {
    scene("throw")
        .run()
        .assertStatus(1)
        .assertStderrContains("rank 1 is ending the job")
        .assertStderrContains("java.io.IOException: disk on fire")
        .assertStderrContains("Scenes.lambda$main$");
  }

  @Test
  public void futuresThatAreDroppedFinishOrLapse() {
    Result result = scene("drop").parameter("diag_check", true).run().assertSuccess();
    assertEquals(result.stdout() + result.stderr(), "100000\n");
  }

  @Test
  @Unchecked("it hangs on purpose")
  public void aHangReportNamesTheProgramsCallAndLine() {
    String report = scene("hang").parameter("diag_timeout", "5s").run().assertFailure().stderr();
    assertTrue(
        report.matches("(?s).*in receive \\w+ rank 1[^\n]* at TypedTest.java:\\d+.*"), report);
    assertTrue(
        report.matches("(?s).*in allReduce on COMM_WORLD, at TypedTest.java:\\d+.*"), report);
  }

  @Test
  public void theCheckNamesTheProgramsLines() {
    String report = scene("differ").parameter("diag_check", true).run().assertFailure().stderr();
    assertTrue(report.matches("(?s).*allReduce.*TypedTest.java:\\d+.*"), report);
    assertFalse(
        report
            .lines()
            .anyMatch(line -> line.contains("Communicator.java") && !line.startsWith("\tat ")),
        report);
  }

  @Test(groups = "full")
  public void slicesNameTheTypeOfDeviceMemory() {
    scene("device")
        .parameter("gpu", "opencl")
        .run()
        .assertSuccess()
        .assertStdoutContains("[2.0, 4.0]");
  }

  /** Programs whose whole run is the test. */
  public static final class Scenes {
    @SuppressWarnings("FutureReturnValueIgnored") // One scene is about that.
    public static void main(String[] args) {
      Job.run(
          world -> {
            Channel<String> channel = world.channel(String.class);
            switch (args[0] + world.rank()) {
              case "throw1" -> throw new IOException("disk on fire");
              case "throw0", "hang0" -> channel.receive(1);
              case "hang1", "differ1" -> world.allReduce(1, SUM);
              case "differ0" -> world.allReduce(1, MAX);
              case "drop0" -> {
                channel.receiveAsync();
                world.receiveIntoAsync(new int[1], 1);
                world.sendAsync(new double[100_000], 1);
              }
              case "drop1" -> System.out.println(world.receive(double[].class, 0).length);
              case "futures0", "futures1" -> {
                double[] sum = {1};
                for (int round = 0; round < 10; round++) {
                  channel.send("text", 1 - world.rank());
                  channel.receiveAsync().get();
                  world.allReduceInto(new double[1], sum, SUM);
                }
                world.map(List.of(1, 2, 3), Integer.class, Integer.class, task -> task);
                for (int round = 0; round < 100; round++) {
                  var arrived = channel.receiveAsync();
                  world.barrier();
                  channel.send("text", 1 - world.rank());
                  world.sendReceiveInto(new int[1], 1 - world.rank(), new int[1], 1 - world.rank());
                  assertFalse(
                      arrived.cancel(false), "a receive whose message has come was cancelled");
                  assertEquals(arrived.join().value(), "text");
                }
                // Each rank's send needs the other's receive, which Job.run must not cancel first.
                world.receiveAsync(double[].class, 1 - world.rank());
                world.barrier();
                world.sendAsync(new double[100_000], 1 - world.rank());
                world.barrier();
              }
              default -> {
                float[] host = {1, 2};
                try (DeviceBuffer device = DeviceBuffer.allocate(8)) {
                  device.copyFrom(host);
                  assertThrows(
                      IllegalArgumentException.class, () -> world.allReduceInPlace(device, SUM));
                  world.allReduceInPlace(Slice.of(device, float.class), SUM);
                  device.copyTo(host);
                  short[] halves = Half.FLOAT16.fromFloats(new float[] {world.rank(), 3, 0, 0});
                  device.copyFrom(halves);
                  world.allReduceInPlace(Slice.of(device, Half.FLOAT16), AVG);
                  device.copyTo(halves);
                  assertEquals(Half.FLOAT16.toFloats(halves), new float[] {0.5f, 3, 0, 0});
                }
                System.out.println(Arrays.toString(host));
              }
            }
          });
    }
  }
}
