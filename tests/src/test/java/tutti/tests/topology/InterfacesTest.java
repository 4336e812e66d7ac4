package tutti.tests.topology;

import static org.testng.Assert.assertEquals;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.testng.SkipException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Job;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Result;

/** Two hosts, each a network namespace, that have many veth interfaces besides their eth0. */
@Test(groups = "full")
public class InterfacesTest {
  /** Adds $0 interfaces that lead nowhere, waits until the last runs, and starts the rank. */
  private static final String ADD_INTERFACES =
      "PATH=$PATH:/usr/sbin:/sbin; for i in $(seq $(($0 / 2))); do"
          + " echo link add a$i up type veth peer name b$i; echo link set b$i up;"
          + " echo address add 10.1.$i.1/24 dev a$i; echo address add 10.2.$i.1/24 dev b$i;"
          + " done | ip -batch - || exit;"
          + " while ip link | grep -q NO-CARRIER;"
          + " do sleep 0.1; done; exec \"$@\"";

  private static Launch among(int interfaces, boolean newUcx, String filter) {
    Launch launch = Launch.of(Report.class).hosts(List.of(1, 2)).timeout(Duration.ofMinutes(1));
    for (int rank = 0; rank < 2; rank++) {
      launch.wrapperOnRank(rank, "sh", "-c", ADD_INTERFACES, Integer.toString(interfaces));
      launch.wrapperOnRank(rank, "env", "UCX_NET_DEVICES=" + filter);
    }
    return newUcx ? launch.newUcx() : launch;
  }

  @DataProvider
  public Object[][] workable() {
    return new Object[][] {{200, false}, {200, true}, {300, true}};
  }

  @Test(groups = "full", dataProvider = "workable")
  public void withoutAFilterTheBestAreKept(int interfaces, boolean newUcx) {
    Result result = among(interfaces, newUcx, "all").run().assertSuccess();
    result.assertStderrContains((interfaces + 2) + " network devices are more than UCX can use");
    result.assertStdoutContains("rank 1 listens on [eth0, lo]");
    assertEquals(warnings(result), 2, "one for each host");
  }

  @Test(groups = "full", dataProvider = "workable")
  public void aFilterAppliesBeforeCounting(int interfaces, boolean newUcx) {
    Result result = among(interfaces, newUcx, "eth0").run().assertSuccess();
    assertEquals(warnings(result.assertStdoutContains("rank 1 listens on [eth0]")), 0);
  }

  public void aListOnWhichUcxWouldAbortIsCutToWhatExists() {
    String absent = IntStream.range(0, 70).mapToObj(n -> ",x" + n).collect(Collectors.joining());
    among(2, false, "eth0" + absent).run().assertSuccess().assertStdoutContains("on [eth0]");
  }

  public void aRangeOfInterfacesNeedsDescriptorsForAll() {
    Launch launch = among(40, true, "eth0,a[1-20],b[1-20]");
    launch.wrapperOnRank(1, "sh", "-c", "ulimit -n 80; exec \"$@\"", "sh");
    launch.run().assertFailure().assertStderrContains("free file descriptors");
  }

  public void aUcxThatWouldSpinIsRefused() {
    Result version =
        Job.run(
            List.of("pkg-config", "--atleast-version=1.22", "ucx"),
            Map.of(),
            Duration.ofMinutes(1));
    if (version.status() == 0) {
      throw new SkipException("the system's UCX can start among 300 interfaces");
    }
    among(300, false, "eth0")
        .run()
        .assertFailure()
        .assertStderrContains("has 302 network interfaces")
        .assertStderrContains("use UCX 1.22 or later");
  }

  public void nearestKeepsTheInterfaceBesideTheGpu() {
    String near = Xml.bridge(Xml.gpu(1), Xml.nic(Xml.address(2), "eth0"));
    String xml = Xml.file(Xml.host(2, near + Xml.nic(Xml.address(3), "a1")));
    Launch launch = among(4, false, "all").parameter("pml_ucx_devices", "nearest");
    launch.wrapperOnRank(0, "HWLOC_XMLFILE=" + xml).wrapperOnRank(1, "HWLOC_XMLFILE=" + xml);
    launch.run().assertSuccess().assertStdoutContains("rank 1 listens on [eth0, lo]");
  }

  private static long warnings(Result result) {
    return result.stderr().lines().filter(line -> line.contains("tutti: warning")).count();
  }
}
