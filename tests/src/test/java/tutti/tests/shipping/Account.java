package tutti.tests.shipping;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tutti.tests.launch.Job;
import tutti.tests.launch.Project;
import tutti.tests.launch.Result;

/** A user with a new home outside the checkout, who types commands into a shell. */
final class Account implements AutoCloseable {
  /** The id of "nobody", so that no account has to be made. */
  private static final String NOBODY = "65534";

  private static final Duration LIMIT = Duration.ofMinutes(10);

  final Path home = Files.createTempDirectory("tutti-home").toRealPath();

  private boolean dropsRoot;

  Account() throws IOException {
    Files.createDirectory(home.resolve("tmp"));
  }

  /** Where the tests run as root, hands the home and all later commands to one who is not. */
  void giveUpRoot() {
    dropsRoot = shell("id -u").stdout().strip().equals("0");
    if (dropsRoot) {
      List<String> chown = List.of("chown", "-R", NOBODY + ":" + NOBODY, home.toString());
      Job.run(chown, Map.of(), LIMIT).assertSuccess();
    }
  }

  /** Returns the text of one of the files of a user's project. */
  static String sample(String name) throws IOException {
    return Files.readString(Project.built("tests/src/test/resources/shipping/" + name));
  }

  void write(String name, String text) throws IOException {
    Path file = home.resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
  }

  /** Runs a script in the home, up to its first command that fails. */
  Result shell(String script, Object... arguments) {
    List<String> command = new ArrayList<>();
    if (dropsRoot) {
      command.addAll(List.of("setpriv", "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"));
    }
    command.addAll(List.of("env", "-C", home.toString(), "-u", "CLASSPATH", "-u", "DESTDIR"));
    // Maven hands these to the tests, and they would tie a user's mvn to this build.
    System.getenv().keySet().stream()
        .filter(name -> name.startsWith("MAVEN_") || name.startsWith("XDG_"))
        .forEach(name -> command.addAll(List.of("-u", name)));
    command.add("MAVEN_OPTS=-XX:-UsePerfData -Duser.home=" + home);
    command.addAll(List.of("bash", "-e", "-o", "pipefail", "-c", script, "bash"));
    List.of(arguments).forEach(each -> command.add(each.toString()));
    Map<String, String> environment =
        Map.of(
            "HOME", home.toString(),
            "TMPDIR", home + "/tmp",
            "JAVA_HOME", System.getProperty("java.home"),
            "UCX_NET_DEVICES", "lo",
            "OMPI_MCA_rmaps_base_oversubscribe", "1",
            "PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe",
            "OMPI_ALLOW_RUN_AS_ROOT", "1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
    return Job.run(command, environment, LIMIT);
  }

  /** Fails the test unless the script succeeds, prints just these lines, and warns of nothing. */
  void assertPrints(String lines, String script, Object... arguments) {
    Result result = shell(script, arguments).assertSuccess();
    assertEquals(result.stdout().strip() + result.stderr(), lines, result.toString());
  }

  @Override
  public void close() throws IOException {
    Job.delete(home);
  }
}
