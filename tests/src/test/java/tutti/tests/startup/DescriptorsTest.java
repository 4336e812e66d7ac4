package tutti.tests.startup;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import mpi.MPIException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Project;
import tutti.tests.launch.Result;

/** With any number of free descriptors, Init gives a whole library or says what is short. */
public class DescriptorsTest {
  private static final int MOST = 40;
  private static final String MARK = "mark-of-a-test-jar";

  @DataProvider
  public Object[] ranks() {
    return new Object[] {1, 2};
  }

  @DataProvider
  public Object[][] ranksAndTransports() {
    return new Object[][] {{1, "ucx"}, {2, "ucx"}, {1, ""}, {2, ""}};
  }

  private static Launch job(int ranks, String pml) {
    return Faults.job(DescriptorsTest.class, ranks).parameter("pml", pml);
  }

  /** One JVM frees one descriptor after another, until Init works. */
  @Test(dataProvider = "ranksAndTransports")
  public void risingCounts(int ranks, String pml) {
    Result result = run(job(ranks, pml).args(0, 1));
    result.assertStdoutContains("refused with 0\n");
    result.assertStdoutContains("refused with " + (pml.isEmpty() ? 5 : 20) + "\n");
    assertFalse(result.stdout().contains("refused with " + MOST), result.toString());
  }

  @Test(dataProvider = "ranks", groups = "full")
  public void risingCountsOnANewUcx(int ranks) {
    run(job(ranks, "ucx").newUcx().args(0, 1));
  }

  /** Each count meets a new JVM, which has yet to load whatever it might fail to. */
  @Test(dataProvider = "ranksAndTransports", groups = "full")
  public void everyCountInTheFirstInit(int ranks, String pml) {
    List<String> transports = new ArrayList<>();
    for (int free = MOST; free >= 0; free--) {
      Result result = run(job(ranks, pml).args(free, MOST));
      transports.add(result.stdout().lines().filter(l -> l.startsWith("holds")).toList() + "");
    }
    assertEquals(transports.stream().distinct().toList(), transports.subList(0, 1));
  }

  /** The JVM would drop the jars that it failed to open, and any component in them, for good. */
  @Test
  public void noJarIsLost() throws IOException {
    Path folder = Files.createDirectories(Project.built("tests/target").resolve("many-jars"));
    Launch launch = Faults.job(DescriptorsTest.class, 1).property("jars", MOST).args(30, 10);
    for (int i = 0; i < MOST; i++) {
      Path jar = folder.resolve(i + ".jar");
      try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
        out.putNextEntry(new JarEntry(MARK));
      }
      launch.classPath(jar);
    }
    run(launch).assertStdoutContains("refused with 30");
  }

  private static Result run(Launch launch) {
    Result result = launch.run().assertSuccess();
    String output = result.stdout() + result.stderr();
    assertFalse(output.matches("(?s).*(UCX +(WARN|ERROR)|PMIX ERROR|tutti: warn).*"), output);
    return result;
  }

  /** Takes the first count of free descriptors, and how many more each attempt gets. */
  public static void main(String[] args) throws Exception {
    boolean victim = Faults.attach();
    int step = Integer.parseInt(args[1]);
    // A program that cannot open mpi.jar, or its own classes, never gets as far as Init.
    Class.forName(MPIException.class.getName());
    Class.forName(Attempts.class.getName());
    for (int free = Integer.parseInt(args[0]); ; free += step) {
      if (victim) {
        Faults.leaveFree(free);
      }
      String refusal = Attempts.init();
      if (victim) {
        Faults.heal();
      }
      if (refusal == null) {
        break;
      }
      Attempts.assertRefused(refusal, "free file descriptors", "ulimit -n");
      assertTrue(free < 2 * MOST, refusal);
      if (victim) {
        System.out.println("refused with " + free);
      }
    }
    if (victim) {
      // A transport that was left out shows as a missing descriptor or segment.
      List<String> held = Census.take().holdings();
      System.out.println(
          "holds "
              + List.of("mapping .*SYSV.*", "mapping .*ucx_shm.*", ".*socket.*", ".*memfd.*")
                  .stream()
                  .map(kind -> held.stream().filter(h -> h.matches(kind)).count())
                  .toList());
    }
    assertEquals(
        Collections.list(ClassLoader.getSystemResources(MARK)).size(),
        (int) Integer.getInteger("jars", 0));
    Attempts.communicateAndFinalize();
  }
}
