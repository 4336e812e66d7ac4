package tutti.internal.diag.hang;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tutti.internal.diag.hang.RankState.Mode;
import tutti.internal.diag.report.Format;
import tutti.internal.operation.CallSite;
import tutti.internal.progress.Progress;
import tutti.internal.progress.Waiting;

/**
 * Reads from a thread's stack which MPI call it is in, and which source lines made the call. It
 * recognises {@code Waiting.test}, {@code Progress.outside}, {@code MpiRuntime.stopAtExit} and the
 * package {@code tutti.internal.file} by name.
 */
final class StackReader {
  /** Enough to get out of a few layers of helper classes. */
  private static final int MAX_CALLERS = 5;

  private final List<StackTraceElement> frames;

  /** The frames of Tutti and the JDK that the program's innermost frame has called. */
  private final List<StackTraceElement> library;

  StackReader(StackTraceElement... innermostFirst) {
    // Another thread's stack shows the hidden classes of lambdas, whose names hold an address.
    frames = Arrays.stream(innermostFirst).filter(it -> !it.getClassName().contains("/")).toList();
    library = frames.stream().takeWhile(frame -> !CallSite.isUsers(frame.getClassName())).toList();
  }

  /** Returns whether the thread is in a test call, which may yield as a wait does. */
  boolean isInTest() {
    return isInMethod(Waiting.class, "test");
  }

  private boolean isInMethod(Class<?> type, String method) {
    return library.stream()
        .filter(frame -> frame.getClassName().equals(type.getName()))
        .anyMatch(frame -> frame.getMethodName().equals(method));
  }

  /** Returns "recv", "Win.fence", "new File", or "" outside MPI. */
  String call() {
    String call = "";
    for (StackTraceElement frame : library) {
      if (isCall(frame)) {
        String type = frame.getClassName().substring(frame.getClassName().indexOf('.') + 1);
        String method = frame.getMethodName();
        boolean qualified = type.equals("Win") || type.equals("File");
        call = method.equals("<init>") ? "new " + type : qualified ? type + "." + method : method;
      } else if (frame.getMethodName().equals("stopAtExit")) {
        call = "Finalize";
      }
    }
    return call;
  }

  /** The typed API's threads poll and run callbacks, which is no call of the program's. */
  private static boolean isCall(StackTraceElement frame) {
    return CallSite.isOfApi(frame.getClassName())
        && !frame.getClassName().equals("tutti.Completer");
  }

  /**
   * Returns "Comms.java:12 (from Solver.java:88, Main.java:20)", or "" if none is the program's.
   */
  String site() {
    List<String> lines =
        frames.stream()
            .filter(frame -> CallSite.isUsers(frame.getClassName()))
            .map(StackReader::lineOf)
            // Otherwise recursion depth would separate ranks that are at the same line.
            .distinct()
            .limit(MAX_CALLERS + 2)
            .toList();
    if (lines.size() < 2) {
      return String.join("", lines);
    }
    int end = Math.min(lines.size(), MAX_CALLERS + 1);
    return lines.get(0)
        + " (from "
        + String.join(", ", lines.subList(1, end))
        + (end < lines.size() ? ", ...)" : ")");
  }

  private static String lineOf(StackTraceElement frame) {
    String file = frame.getFileName();
    return Format.safe(
        file == null || frame.getLineNumber() < 0
            ? frame.getClassName() + "." + frame.getMethodName()
            : file + ":" + frame.getLineNumber());
  }

  /** Classifies a thread that is not blocked in MPI, or returns null if it is not the program's. */
  @Nullable Mode mode(Thread.State state) {
    if (frames.isEmpty()) {
      return null;
    }
    boolean runs = state == Thread.State.RUNNABLE;
    String entry = library.isEmpty() ? "" : library.get(library.size() - 1).getMethodName();
    boolean inFiles = isIn("tutti.internal.file.");
    if (!call().isEmpty()) {
      return inFiles && isInMethod(Progress.class, "outside") ? Mode.FILE_ACCESS : Mode.CALLING;
    } else if (inFiles && runs) {
      return Mode.FILE_ACCESS;
    } else if (library.size() == frames.size()) {
      return isIn("tutti.internal.") ? null : modeInTheJdk(state);
    } else if (entry.equals("sleep") || entry.equals("parkNanos")) {
      return Mode.SLEEPING;
    } else if (runs) {
      return isInNativeIo() ? modeOfNativeIo() : Mode.COMPUTING;
    } else if (isIn("java.lang.ProcessImpl")) {
      return Mode.SUBPROCESS;
    } else if (isIn("jdk.internal.net.http.")) {
      return Mode.INPUT_OUTPUT;
    }
    return state == Thread.State.TIMED_WAITING ? Mode.TIMED : Mode.PARKED;
  }

  /** A thread with none of the program's frames may still work for it, as in a parallel sort. */
  private @Nullable Mode modeInTheJdk(Thread.State state) {
    // Virtual threads are not listed, but a carrier's stack shows that one is running.
    if (frames.get(0).getClassName().equals("jdk.internal.vm.Continuation")) {
      return Mode.COMPUTING;
    } else if (isIn("java.lang.VirtualThread")) {
      return Mode.VIRTUAL_THREADS;
    } else if (isIn("java.lang.ref.") || isIn("jdk.internal.ref.")) {
      return null;
    } else if (isIn("java.lang.ProcessHandleImpl")) {
      return Mode.SUBPROCESS;
    } else if (state == Thread.State.RUNNABLE) {
      return isInNativeIo()
          ? modeOfNativeIo()
          : frames.get(0).isNativeMethod() ? Mode.LISTENING : Mode.COMPUTING;
    }
    // An idle pool worker's time-out only ends the worker. Any other time-out may start a task.
    boolean idleWorker =
        isIn("java.util.concurrent.ForkJoinWorkerThread")
            || (isIn("java.util.concurrent.ThreadPoolExecutor")
                && !isIn("java.util.concurrent.ScheduledThreadPoolExecutor"));
    return state == Thread.State.TIMED_WAITING && !idleWorker ? Mode.TIMED : null;
  }

  private Mode modeOfNativeIo() {
    return frames.get(0).getMethodName().matches("accept0?|wait|poll")
        ? Mode.LISTENING
        : Mode.INPUT_OUTPUT;
  }

  private boolean isInNativeIo() {
    String type = frames.get(0).getClassName();
    return frames.get(0).isNativeMethod()
        && (type.startsWith("sun.nio.")
            || type.startsWith("java.io.")
            || type.startsWith("java.net."));
  }

  private boolean isIn(String prefix) {
    return library.stream().anyMatch(frame -> frame.getClassName().startsWith(prefix));
  }
}
