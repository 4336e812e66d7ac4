package tutti.internal.runtime;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.launch.Launcher;
import tutti.internal.topology.Topology;

/**
 * What every process learns of every other at start-up: its host, its CPUs and a hash of its
 * selection settings. It goes through the launcher, since ranks that disagree cannot run a
 * collective.
 */
final class Roster {
  private static final String ENTRY_KEY = "tutti.rank";
  private static final String SETTINGS_KEY = "tutti.settings";

  /** Starts the settings of a process that cannot start, and is followed by the reason. */
  private static final String WITHDRAWN = "!";

  private final int[] hosts;
  private int ranksOnOwnCpus;

  private Roster(int size) {
    hosts = new int[size];
  }

  /** Returns for each process a number that those on its host share. */
  int[] hosts() {
    return hosts;
  }

  /** Returns whether more processes are bound to this one's CPUs than it can use. */
  boolean isOversubscribed() {
    return ranksOnOwnCpus > Runtime.getRuntime().availableProcessors();
  }

  /** Publishes this process's entry, runs the launcher's exchange, and reads the others'. */
  static Roster exchange(Launcher launcher, String settings) {
    long hash = announce(launcher, settings);
    Roster roster = new Roster(launcher.size());
    int binding = Topology.binding();
    for (int process = 0; process < launcher.size(); process++) {
      ByteBuffer entry = ByteBuffer.wrap(launcher.lookup(process, ENTRY_KEY));
      roster.hosts[process] = entry.getInt();
      if (entry.getInt() == binding && roster.hosts[process] == launcher.localProcesses()[0]) {
        roster.ranksOnOwnCpus++;
      }
      if (entry.getLong() != hash) {
        String theirs = new String(launcher.lookup(process, SETTINGS_KEY), StandardCharsets.UTF_8);
        throw disagreement(launcher.rank(), settings, process, theirs);
      }
    }
    return roster;
  }

  /**
   * Takes the place of {@link #exchange} in a process that cannot start, so that the others fail
   * too instead of waiting for it. Returns the reason.
   */
  static Failure withdraw(Launcher launcher, Failure reason) {
    announce(launcher, WITHDRAWN + reason.getMessage());
    return reason;
  }

  private static long announce(Launcher launcher, String settings) {
    long hash = hash(settings);
    launcher.publish(
        ENTRY_KEY,
        ByteBuffer.allocate(16)
            .putInt(launcher.localProcesses()[0])
            .putInt(Topology.binding())
            .putLong(hash)
            .array());
    launcher.publish(SETTINGS_KEY, settings.getBytes(StandardCharsets.UTF_8));
    launcher.exchange();
    return hash;
  }

  private static Failure disagreement(int rank, String ours, int other, String theirs) {
    if (theirs.startsWith(WITHDRAWN)) {
      return new Failure(
          ErrorClass.NOT_SAME,
          "rank " + other + " cannot start: " + theirs.substring(WITHDRAWN.length()));
    }
    String[] ourLines = ours.split("\n", -1);
    String[] theirLines = theirs.split("\n", -1);
    int line = 0;
    while (line < Math.min(ourLines.length, theirLines.length) - 1
        && ourLines[line].equals(theirLines[line])) {
      line++;
    }
    return new Failure(
        ErrorClass.NOT_SAME,
        "ranks differ in their coll settings: rank "
            + rank
            + " has "
            + ourLines[line]
            + " but rank "
            + other
            + " has "
            + theirLines[line]
            + "; give every rank the same jars, coll parameters and tuning file");
  }

  /** FNV-1a. */
  static long hash(String text) {
    long hash = 0xcbf29ce484222325L;
    for (int i = 0; i < text.length(); i++) {
      hash = (hash ^ text.charAt(i)) * 0x100000001b3L;
    }
    return hash;
  }
}
