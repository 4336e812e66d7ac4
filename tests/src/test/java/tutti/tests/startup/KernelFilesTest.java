package tutti.tests.startup;

import static org.testng.Assert.assertNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Launch;

/** Init carries on without what /proc and /sys would have told it, or says that it cannot. */
public class KernelFilesTest {
  @DataProvider
  public Object[][] everything() {
    return spoiled("/proc/", "/sys/");
  }

  @DataProvider
  public Object[][] parts() {
    return spoiled(
        "/proc/self/",
        "/proc/sys/",
        "/proc/net/",
        "/proc/meminfo",
        "/proc/cpuinfo",
        "/sys/devices/",
        "/sys/class/net/",
        "/sys/kernel/");
  }

  private static Object[][] spoiled(String... prefixes) {
    List<Object[]> rows = new ArrayList<>();
    for (String prefix : prefixes) {
      rows.add(new Object[] {prefix, "unreadable"});
      rows.add(new Object[] {prefix, "empty"});
    }
    return rows.toArray(new Object[0][]);
  }

  @Test(dataProvider = "everything")
  public void onOneRankOfTwo(String prefix, String how) {
    job(2).args(prefix, how).run().assertSuccess();
  }

  @Test(dataProvider = "everything")
  public void inSharedMemory(String prefix, String how) {
    job(2).parameter("pml", "").args(prefix, how).run().assertSuccess();
  }

  /** Four ranks also ask hwloc. */
  @Test(dataProvider = "everything", groups = "full")
  public void onOneRankOfFourWithANewUcx(String prefix, String how) {
    job(4).newUcx().args(prefix, how).run().assertSuccess();
  }

  @Test(dataProvider = "parts", groups = "full")
  public void oneAtATime(String prefix, String how) {
    job(2).args(prefix, how).run().assertSuccess();
  }

  @Test
  public void theLossOfTcpIsReported() {
    job(1)
        .args("/sys/class/net", "empty")
        .run()
        .assertSuccess()
        .assertStderrContains("warning: /sys/class/net is unreadable or empty");
  }

  @Test(groups = "full")
  public void theLossOfTcpBetweenHostsIsAnError() {
    job(2)
        .hosts(List.of(1, 2))
        .args("/sys/class/net", "unreadable")
        .run()
        .assertSuccess()
        .assertStdoutContains("to reach other hosts; mount /sys");
  }

  private static Launch job(int ranks) {
    return Faults.job(KernelFilesTest.class, ranks).parameter("pml", "ucx");
  }

  public static void main(String[] args) throws Exception {
    boolean victim = Faults.attach();
    if (victim) {
      Path empty = Files.createDirectory(Path.of("empty"));
      Faults.spoil(args[0], args[1].equals("empty") ? empty.toString() : "");
    }
    String refusal = Attempts.init();
    if (refusal != null) {
      System.out.println(refusal);
      Attempts.assertRefused(refusal, args[0].substring(0, "/sys".length()), "; mount ");
      if (victim) {
        Faults.heal();
      }
      assertNull(Attempts.init());
    }
    Attempts.communicateAndFinalize();
  }
}
