package tutti.tests.startup;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.testng.SkipException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Job;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Result;

/** The libraries are unpacked where they can run and where no other user can touch them. */
public class FoldersTest {
  /** Prepares "first", which is java.io.tmpdir, and "second", which is TMPDIR. */
  private static Launch after(String script, String... namespace) {
    String prepare = "set -e; mkdir -m 700 first second; export TMPDIR=$PWD/second; ";
    return Faults.job(FoldersTest.class, 1)
        .wrapperOnRank(0, namespace)
        .wrapperOnRank(0, "sh", "-c", prepare + script + "; umask 0; exec \"$@\"", "sh")
        .property("java.io.tmpdir", "first");
  }

  private static void assertUses(String folder, Launch launch) {
    Result result = launch.run().assertSuccess();
    List<String> used = result.stdout().lines().filter(l -> l.startsWith("loaded from")).toList();
    assertEquals(used, List.of("loaded from " + folder), result.toString());
  }

  @DataProvider
  public Object[][] permissions() {
    return new Object[][] {
      {"chmod 1777 first", "first"},
      {"chmod 777 first", "second"},
      {"chmod 770 first", "second"},
      {"rmdir first", "second"},
      {"rmdir first; mkdir -m 777 open; mkdir -m 700 open/own; ln -s open/own first", "second"},
    };
  }

  @Test(dataProvider = "permissions")
  public void aFolderThatOthersCouldRenameIsPassedOver(String script, String folder) {
    assertUses(folder, after(script));
  }

  @Test
  public void aFolderWithSomethingPlantedBeforeItWasClosedIsGivenUp() {
    assertUses("first", after("true").args("plant"));
  }

  @DataProvider
  public Object[] asRoot() {
    return new Object[] {
      "mount -t tmpfs -o noexec,mode=700 none first",
      "mount -t tmpfs -o ro,mode=700 none first",
      "mount -t tmpfs -o size=4k,mode=700 none first",
      "chown 4711 first",
    };
  }

  @Test(dataProvider = "asRoot", groups = "full")
  public void aFolderThatCannotServeIsPassedOver(String script) {
    assertUses("second", after(script, mountNamespace()));
  }

  @Test(groups = "full")
  public void whereNoneCanEachIsNamedAndAnotherCanBeSet() {
    String script =
        "mkdir -m 700 third; mount -t tmpfs -o exec,mode=700 none third; unset XDG_RUNTIME_DIR;"
            + " mount -t tmpfs -o noexec,mode=700 none first;"
            + " mount -t tmpfs -o size=4k,mode=700 none second;"
            + " mount -t tmpfs -o noexec none /dev/shm;"
            + " mount --rbind /tmp /tmp; mount -o remount,bind,ro /tmp;"
            + " cd $PWD";
    Launch launch = after(script, mountNamespace()).args("refused");
    assertUses("third", launch);
  }

  private static String[] mountNamespace() {
    List<String> trial = List.of("unshare", "--mount", "mount", "-t", "tmpfs", "none", ".");
    if (Job.run(trial, Map.of(), Duration.ofMinutes(1)).status() != 0) {
      throw new SkipException("this user cannot make mount namespaces");
    }
    return new String[] {"unshare", "--mount"};
  }

  public static void main(String[] args) throws Exception {
    Faults.attach();
    if (List.of(args).contains("refused")) {
      Attempts.assertRefused(
          Attempts.init(),
          "first: it is mounted noexec",
          "second: No space left",
          "/dev/shm: it is mounted noexec",
          "/tmp: no private folder",
          "set -Djava.io.tmpdir");
      System.setProperty("java.io.tmpdir", "third");
    }
    if (List.of(args).contains("plant")) {
      Faults.plant("libtutti_core.so", new File("bait").getAbsolutePath());
    }
    assertNull(Attempts.init());
    assertFalse(new File("bait").exists(), "a library was written through a planted link");
    assertTrue(Faults.librariesOpened(false) >= 2);
    assertEquals(Faults.librariesOpened(true), 0);
    report();
    Attempts.communicateAndFinalize();
  }

  private static void report() throws IOException {
    List<Path> places =
        Files.readAllLines(Path.of("/proc/self/maps")).stream()
            .filter(line -> line.contains("/libtutti_"))
            .map(line -> Path.of(line.split(" +", 6)[5]).getParent().getParent())
            .distinct()
            .toList();
    for (Path place : places) {
      System.out.println("loaded from " + place.getFileName());
    }
    for (String folder : List.of("first", "second", "third")) {
      String[] left = new File(folder).list();
      assertTrue(left == null || left.length == 0, "files are left in " + folder);
    }
  }
}
