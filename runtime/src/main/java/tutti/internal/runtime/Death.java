package tutti.internal.runtime;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.jspecify.annotations.Nullable;
import tutti.internal.launch.Launcher;

/** Ends the job when this rank cannot reach Finalize. */
final class Death implements Thread.UncaughtExceptionHandler {
  private final Thread mainThread = Thread.currentThread();
  private final Thread.UncaughtExceptionHandler mainHandler =
      mainThread.getUncaughtExceptionHandler();
  private final Launcher launcher;
  private volatile boolean stopped;

  /** Has no effect until {@link #watch}. The caller is the thread in Init. */
  Death(Launcher launcher) {
    this.launcher = launcher;
  }

  /** Starts to watch, once Init can no longer fail. */
  void watch() {
    mainThread.setUncaughtExceptionHandler(this);
  }

  /** Stops watching: no peer needs this rank any more. */
  void dismiss() {
    stopped = true;
  }

  /** Prints why, and ends every rank without running shutdown hooks. Does not return. */
  void abort(int status, String reason, @Nullable Throwable cause) {
    try {
      StringWriter text = new StringWriter();
      if (cause != null) {
        cause.printStackTrace(new PrintWriter(text));
      }
      System.out.flush();
      System.err.println(text + "tutti: rank " + launcher.rank() + " is " + reason);
      System.err.flush();
      launcher.abort(status);
    } finally {
      Runtime.getRuntime().halt(status);
    }
  }

  /** Ends the job when the main thread dies, which other threads would otherwise keep alive. */
  @Override
  public void uncaughtException(Thread thread, Throwable exception) {
    try {
      mainHandler.uncaughtException(thread, exception);
    } finally {
      if (!stopped) {
        abort(
            1, "ending the job: its thread \"" + thread.getName() + "\" threw " + exception, null);
      }
    }
  }
}
