package tutti.tests.launchers;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Job;
import tutti.tests.launch.Launcher;
import tutti.tests.launch.Peers;
import tutti.tests.launch.Project;
import tutti.tests.launch.Result;

/**
 * Holds docs/launchers.md to what {@code mpirun} does when Open MPI has an {@code mpi.jar} of its
 * own. A stand-in goes into a private copy of Open MPI's library folder, made of links.
 */
@Test(groups = "full")
public class OtherJarTest {
  private static final Duration LIMIT = Duration.ofMinutes(1);

  private Path folder;

  @BeforeClass(alwaysRun = true)
  public void build() throws IOException {
    folder = Files.createTempDirectory("tutti-other-jar");
    String version = "public static String getLibVersion() { return \"stand-in\"; }";
    compile("other", "MPI", "package mpi; public class MPI { " + version + " }");
    tool("jar", "--create", "--file", folder + "/other.jar", "-C", folder + "/other", "mpi");
    String print = "System.out.println(mpi.MPI.getLibVersion());";
    String main = "public static void main(String[] a) throws Exception { " + print + " }";
    compile("app", "App", "public class App { " + main + " }");
    Files.createSymbolicLink(folder.resolve("tutti.jar"), Project.mpiJar());
  }

  @AfterClass(alwaysRun = true)
  public void delete() throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }

  private void compile(String into, String name, String source) throws IOException {
    String file = Files.writeString(folder.resolve(name + ".java"), source).toString();
    String path = Project.mpiJar().toString();
    tool("javac", "--release", "17", "-cp", path, "-d", folder + "/" + into, file);
  }

  private static void tool(String name, String... arguments) {
    ToolProvider tool = ToolProvider.findFirst(name).orElseThrow();
    assertEquals(tool.run(System.out, System.err, arguments), 0, name);
  }

  private Path librariesWithStandIn(Launcher launcher) throws IOException {
    String info = launcher == Launcher.MPIRUN ? "ompi_info" : Peers.openMpi5() + "/bin/ompi_info";
    Result path = Job.run(List.of(info, "--path", "libdir", "--parsable"), Map.of(), LIMIT);
    Path original = Path.of(path.assertSuccess().stdout().strip().replace("path:libdir:", ""));
    Path copy = Files.createDirectory(folder.resolve(launcher.name()));
    try (var files = Files.newDirectoryStream(original, file -> !file.endsWith("mpi.jar"))) {
      for (Path file : files) {
        Files.createSymbolicLink(copy.resolve(file.getFileName()), file);
      }
    }
    Files.copy(folder.resolve("other.jar"), copy.resolve("mpi.jar"));
    return copy;
  }

  @DataProvider
  public static Object[] openMpis() {
    return new Object[] {Launcher.MPIRUN, Launcher.OPEN_MPI_5};
  }

  @Test(dataProvider = "openMpis")
  public void tuttiIsLoadedIfItComesFirstOnAClassPath(Launcher launcher) throws IOException {
    Path libraries = librariesWithStandIn(launcher);
    String tutti = Project.mpiJar() + ":" + folder + "/app";
    String other = libraries + "/mpi.jar";
    // What is loaded or printed, CLASSPATH, and the command up to the main class.
    String[][] cases = {
      {"Tutti", other, "java", "-cp", tutti},
      {"Tutti", "", "java", "-cp", folder + "/tutti.jar:" + folder + "/app"},
      {"Tutti", tutti, "java"},
      {"stand-in", "", "java"},
      {"stand-in", other + ":" + tutti, "java"},
      {"stand-in", "", "java", "-cp", folder + "/mistyped.jar"},
      {"NoClassDefFoundError", "", "env", "java", "-cp", folder + "/mistyped.jar:."},
      {"Could not find or load main class", "", "java", "-Dcpus=1", "-cp", tutti},
      {"Tutti", "", "java", "-cp", tutti, "-Dcpus=1"},
    };
    for (String[] each : cases) {
      List<String> command = new ArrayList<>(List.of("env", "-C", folder + "/app"));
      command.add(each[1].isEmpty() ? "--unset=CLASSPATH" : "CLASSPATH=" + each[1]);
      command.addAll(launcher.command());
      command.addAll(List.of("-n", "1"));
      command.addAll(List.of(each).subList(2, each.length));
      command.add("App");
      Map<String, String> environment = new HashMap<>();
      environment.put("OPAL_LIBDIR", libraries.toString());
      environment.put("OMPI_ALLOW_RUN_AS_ROOT", "1");
      environment.put("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
      Result result = Job.run(command, environment, LIMIT);
      if (List.of("Tutti", "stand-in").contains(each[0])) {
        assertEquals(result.stdout().strip().split(" ", -1)[0], each[0], result.toString());
      } else {
        result.assertFailure().assertStderrContains(each[0]);
      }
    }
  }
}
