package tutti.tests.shipping;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleDescriptor.Exports;
import java.lang.module.ModuleDescriptor.Provides;
import java.lang.module.ModuleDescriptor.Requires;
import java.lang.module.ModuleFinder;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.spi.ToolProvider;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;
import tutti.tests.launch.Peers;
import tutti.tests.launch.Project;
import tutti.tests.launch.Result;

/** mpi.jar as the module dev.tutti, under a program and a component that are modules too. */
public class ModuleTest {
  private static final String DATA = "message 2\nsum 3\nwindow 20\nfile [1, 2]";

  private final ModuleDescriptor module =
      ModuleFinder.of(Project.mpiJar()).find("dev.tutti").orElseThrow().descriptor();
  private Account user;

  @BeforeClass(alwaysRun = true)
  public void installAndCompile() throws IOException {
    user = new Account();
    user.write("app/module-info.java", "module app { requires dev.tutti; }");
    user.write("app/Tour.java", Account.sample("Tour.java"));
    user.shell(
            """
            "$1" --no-build "my tools" >profile
            source profile
            mpijavac -g --release 17 -d modules/app app/*.java
            """,
            Project.built("scripts/install"))
        .assertSuccess();
  }

  @AfterClass(alwaysRun = true)
  public void cleanUp() throws IOException {
    user.close();
  }

  @Test
  public void itExportsAllButTheInternalPackages() {
    assertEquals(
        module.exports().stream().map(Exports::source).collect(toSet()),
        module.packages().stream().filter(it -> !it.startsWith("tutti.internal")).collect(toSet()));
    assertTrue(module.packages().containsAll(Set.of("mpi", "tutti", "tutti.gpu", "tutti.spi")));
  }

  @Test
  public void itHasTheServicesThatTheClassPathHas() throws IOException {
    Map<String, List<String>> services = new HashMap<>();
    try (FileSystem jar = FileSystems.newFileSystem(Project.mpiJar());
        var files = Files.newDirectoryStream(jar.getPath("META-INF/services"))) {
      for (Path file : files) {
        services.put(file.getFileName().toString(), Files.readAllLines(file));
      }
    }
    assertEquals(
        module.provides().stream().collect(toMap(Provides::service, Provides::providers)),
        services);
    assertEquals(module.uses(), services.keySet());
  }

  @Test
  public void itNeedsOnlyJavaBase() {
    assertEquals(
        module.requires().stream()
            .filter(it -> !it.modifiers().contains(Requires.Modifier.STATIC))
            .map(Requires::name)
            .toList(),
        List.of("java.base"));
  }

  /** The compiler checks no class against the descriptor, which is added to the finished jar. */
  @Test(groups = "full")
  public void itReadsEveryModuleThatItsClassesUse() throws IOException {
    Path plain = Files.copy(Project.mpiJar(), user.home.resolve("plain.jar"));
    try (FileSystem jar = FileSystems.newFileSystem(plain)) {
      Files.delete(jar.getPath("module-info.class"));
    }
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    ToolProvider jdeps = ToolProvider.findFirst("jdeps").orElseThrow();
    assertEquals(jdeps.run(out, out, "--list-deps", plain.toString()), 0, text.toString());
    assertEquals(
        text.toString().lines().map(String::strip).collect(toSet()),
        module.requires().stream().map(Requires::name).collect(toSet()));
  }

  @Test
  public void aModuleRunsOnIt() {
    user.shell(
            """
        source profile
        mpirun -n 2 tutti java -Dtutti.diag_profile=p.html -p modules -m app/app.Tour data
        """)
        .assertSuccess()
        .assertStdoutContains(DATA + "\nprofile has lines true");
  }

  @Test(groups = "full")
  public void aComponentMayBeAModule() throws IOException {
    user.write(
        "star/module-info.java",
        "module star { requires dev.tutti; provides tutti.spi.CollComponent with org.example.star.Star; }");
    String script =
        """
        source profile
        mpijavac -d components/star star/module-info.java "$1"/src/main/java/org/example/star/[A-Z]*.java
        tutti java -p components -m dev.tutti info
        mpirun -n 2 tutti java -Dtutti.coll_verbose=true -p modules:components -m app/app.Tour data
        """;
    Result result = user.shell(script, Project.built("examples/component")).assertSuccess();
    result.assertStdoutContains("coll-star (priority 100)").assertStdoutContains(DATA);
    assertTrue(result.stderr().matches("(?s).*\n *bcast [^\n]*star.*"), result.toString());
  }

  @Test(groups = "full")
  public void diagnosisNamesTheProgramsLines() {
    String job = "source profile; mpirun -n 2 tutti java \"$1\" -p modules -m app/app.Tour $2";
    user.shell(job, "-Dtutti.diag_check=true", "leak").assertStderrContains("Tour.java:28");
    user.shell(job, "-Dtutti.diag_timeout=5s", "hang")
        .assertFailure()
        .assertStderrContains("Tour.java:29");
  }

  @Test(groups = "full")
  public void flightRecorderGetsItsEvents() {
    user.shell(
            """
            source profile
            tutti java -XX:StartFlightRecording:+tutti.Call#enabled=true,filename=r.jfr \
              -p modules -m app/app.Tour data
            $JAVA_HOME/bin/jfr summary r.jfr | grep -E '^ *tutti.Call +[1-9]'
            """)
        .assertSuccess();
  }

  @Test(groups = "full")
  public void nothingWarnsOnJdk25() throws IOException {
    Path home = Peers.jdk(25);
    String start = "source profile; export JAVA_HOME=$1; tour='-p modules -m app/app.Tour'; ";
    user.assertPrints(DATA, start + "mpirun -n 2 tutti java $tour data", home);
    user.assertPrints(DATA, start + "tutti run -n 2 $tour data", home);
    user.assertPrints("children 3", start + "mpirun -n 1 tutti java $tour spawn $tour child", home);
    user.assertPrints("children 3", start + "tutti run -n 1 $tour spawn $tour child", home);
    user.assertPrints(DATA, start + "tutti java -Dtutti.ranks=2 $tour data", home);
    user.assertPrints(
        "children 3", start + "tutti run -n 1 $tour spawn -cp modules/app app.Tour child", home);
    Result topo = user.shell(start + "tutti java -m dev.tutti topo", home).assertSuccess();
    assertFalse(topo.stderr().contains("WARNING"), topo.toString());
  }
}
