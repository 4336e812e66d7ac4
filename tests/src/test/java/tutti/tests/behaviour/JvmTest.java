package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import mpi.MPI;
import org.testng.SkipException;
import org.testng.annotations.Test;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Peers;
import tutti.tests.launch.Result;

/** The library inside JVMs that are set up in other ways than the usual test job's. */
public class JvmTest {
  private static final long GIB = 1L << 30;

  /** Two arrays of just over 2 GiB, and as much again for an algorithm's scratch space. */
  private static final long HUGE_JOB_BYTES = 9 * GIB;

  private static Launch threaded(Class<?>... topics) {
    return Topics.launch(topics).property(Topics.THREAD_LEVEL, MPI.THREAD_MULTIPLE);
  }

  private static void assertSilent(Result result) {
    assertEquals(result.stdout() + result.stderr(), "", result.toString());
  }

  @Test
  public void signalsStayWithTheJvm() {
    threaded(Signals.class).withoutJvmDefaults().jvmOption("-Xbatch").runCases();
  }

  @Test
  public void jniChecksFindNothing() {
    assertSilent(
        threaded(
                BufferRules.class,
                DerivedTransfers.class,
                Requests.class,
                RequestLifecycle.class,
                Threads.class)
            .jvmOption("-Xcheck:jni")
            .runCases());
  }

  @Test
  public void g1WithASmallHeap() {
    threaded(Transfers.class, Threads.class)
        .withoutJvmDefaults()
        .jvmOption("-XX:+UseG1GC", "-Xmx96m", "-XX:MaxDirectMemorySize=256m")
        .runCases();
  }

  @Test
  public void jdk25() throws IOException {
    Path home = Peers.jdk(25);
    Launch launch = threaded(BufferRules.class, Structs.class, Signals.class, Threads.class);
    launch.javaHome(home).withoutJvmDefaults().runCases();
  }

  @Test(groups = "full")
  public void arrayAboveTwoGibibytes() throws IOException {
    long available = availableMemory();
    if (available < HUGE_JOB_BYTES) {
      throw new SkipException(
          "absent hardware: %d GiB of memory, where %d are free"
              .formatted(HUGE_JOB_BYTES / GIB, available / GIB));
    }
    Launch launch = Topics.launch(HugeArrays.class).jvmOption("-Xmx2200m", "-Xmn32m");
    launch.runCases();
    launch.parameter("pml", "ucx").parameter("pml_ucx_pipeline", "on").runCases();
  }

  /** The kernel's estimate knows nothing of a container's limit, which the JVM does know. */
  private static long availableMemory() throws IOException {
    long limit =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    return Files.readAllLines(Path.of("/proc/meminfo")).stream()
        .filter(line -> line.startsWith("MemAvailable:"))
        .mapToLong(line -> Math.min(limit, 1024 * Long.parseLong(line.replaceAll("\\D", ""))))
        .sum();
  }
}
