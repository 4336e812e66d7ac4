package tutti.tests.launch;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.testng.SkipException;

/** The hosts that scripts/hosts makes out of network namespaces. */
public final class Hosts {
  private static Result trial;

  private Hosts() {}

  /** Returns what goes before a command to give it so many hosts. */
  public static List<String> command(int count) {
    return List.of(Project.built("scripts/hosts").toString(), Integer.toString(count));
  }

  /** Skips the test unless this user can make hosts on this machine. */
  public static synchronized void require() {
    if (trial == null) {
      List<String> command = new ArrayList<>(command(1));
      command.add("true");
      trial = Job.run(command, Map.of(), Duration.ofMinutes(1));
    }
    if (!trial.succeeded()) {
      throw new SkipException("cannot make network namespaces: " + trial.stderr().strip());
    }
  }
}
