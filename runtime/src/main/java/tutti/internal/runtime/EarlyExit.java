package tutti.internal.runtime;

import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import tutti.internal.jni.Exit;
import tutti.internal.launch.Launcher;

/**
 * Watches a JVM that is shutting down before Finalize.
 *
 * <p>After a signal the shutdown hooks get a deadline. After {@code System.exit} or the end of
 * {@code main} they get none, since a correct program may do any amount of work in a hook and then
 * finalise there; the rank only says what it is waiting for.
 */
final class EarlyExit {
  /** The JVM shuts down on these signals, in a thread that it names after them. */
  private static final Map<String, Integer> SIGNALS =
      Map.of("SIGHUP", 1, "SIGINT", 2, "SIGTERM", 15);

  private static final long LOOK_EVERY_NANOS = 250_000_000;
  private static final int LOOKS_BEFORE_WARNING = 12;

  private final String rank;
  private final Thread mainThread;
  private volatile boolean forgiven;

  private EarlyExit(int rank, Thread mainThread) {
    this.rank = "rank " + rank;
    this.mainThread = mainThread;
  }

  static EarlyExit watch(Launcher launcher, Thread mainThread) {
    EarlyExit exit = new EarlyExit(launcher.rank(), mainThread);
    if (!exit.hurryIfSignalled()) {
      boolean hasPeers = launcher.size() > 1;
      if (hasPeers) {
        Exit.setComplaint(bytes(exit.complaint()));
      }
      Thread watcher = new Thread(() -> exit.followHooks(hasPeers), "tutti-exit");
      watcher.setDaemon(true);
      watcher.start();
    }
    return exit;
  }

  /** Notes that a shutdown hook has finalised. */
  void forgive() {
    forgiven = true;
    Exit.setComplaint(null);
  }

  /** The JVM lets a signal wait for the hooks that are running, so it has to be looked for. */
  private void followHooks(boolean hasPeers) {
    for (int look = 0; !forgiven && !hurryIfSignalled(); look++) {
      if (hasPeers && look == LOOKS_BEFORE_WARNING) {
        System.err.println(
            "tutti: warning: "
                + rank
                + " is exiting and has not finalised; the job waits for its shutdown hooks");
      }
      LockSupport.parkNanos(LOOK_EVERY_NANOS);
    }
  }

  private boolean hurryIfSignalled() {
    for (var thread : Thread.getAllStackTraces().entrySet()) {
      String signal = thread.getKey().getName().replace(" handler", "");
      Integer number = SIGNALS.get(signal);
      if (number != null && isExiting(thread.getValue())) {
        Exit.startDeadline(128 + number);
        Exit.setLastWords(
            bytes(
                "tutti: "
                    + rank
                    + " got "
                    + signal
                    + ", and ends without waiting longer for its shutdown hooks\n"
                    + describe(mainThread, mainThread.getStackTrace())));
        return true;
      }
    }
    return false;
  }

  private String complaint() {
    String line =
        "tutti: " + rank + " is ending the job: it exits without having called MPI.Finalize\n";
    for (var thread : Thread.getAllStackTraces().entrySet()) {
      if (isExiting(thread.getValue())) {
        return line + describe(thread.getKey(), thread.getValue());
      }
    }
    return line;
  }

  private static boolean isExiting(StackTraceElement[] stack) {
    for (StackTraceElement frame : stack) {
      if (isOfShutdown(frame) && frame.getMethodName().equals("exit")) {
        return true;
      }
    }
    return false;
  }

  private static boolean isOfShutdown(StackTraceElement frame) {
    return frame.getClassName().equals("java.lang.Shutdown");
  }

  /** Leaves out the frames in which the JVM waits for hooks. */
  private static String describe(Thread thread, StackTraceElement[] stack) {
    StringBuilder frames = new StringBuilder();
    for (StackTraceElement frame : stack) {
      if (isOfShutdown(frame)) {
        frames.setLength(0);
      } else {
        frames.append("\tat ").append(frame).append('\n');
      }
    }
    return frames.isEmpty() ? "" : "Thread \"" + thread.getName() + "\"\n" + frames;
  }

  private static byte[] bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }
}
