package tutti.internal.diag.hang;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tutti.internal.diag.Words;
import tutti.internal.diag.hang.RankState.Mode;
import tutti.internal.op.Progress;
import tutti.internal.op.Site;

/** Reads from a thread's stack which MPI call it is in, and from which line of the program. */
final class Stack {
  private final List<StackTraceElement> frames;

  /** The frames above the program's innermost. */
  private final List<StackTraceElement> library;

  Stack(StackTraceElement... innermostFirst) {
    // Another thread's stack shows the hidden classes of lambdas, whose names hold an address.
    frames = Arrays.stream(innermostFirst).filter(it -> !it.getClassName().contains("/")).toList();
    library = frames.stream().takeWhile(frame -> !Site.isUsers(frame.getClassName())).toList();
  }

  /** Returns whether it is in a wait, and not merely in a test. */
  boolean waits() {
    return isInProgress("standAside") && !isInProgress("test");
  }

  private boolean isInProgress(String method) {
    return library.stream()
        .anyMatch(
            frame ->
                frame.getClassName().equals(Progress.class.getName())
                    && frame.getMethodName().equals(method));
  }

  /** Returns "recv", "Win.fence", "new File", or "" outside MPI. */
  String call() {
    String call = "";
    for (StackTraceElement frame : library) {
      if (frame.getClassName().startsWith("mpi.")) {
        String type = frame.getClassName().substring("mpi.".length());
        String method = frame.getMethodName();
        boolean qualified = type.equals("Win") || type.equals("File");
        call = method.equals("<init>") ? "new " + type : qualified ? type + "." + method : method;
      }
    }
    return call;
  }

  /** Returns the program's line, or "" if it has none on this stack. */
  String site() {
    return library.size() == frames.size()
        ? ""
        : Words.safe(Site.of(frames.get(library.size())).toString());
  }

  /** Returns what a thread that is not blocked in MPI does, or null if it is none of the job's. */
  @Nullable Mode mode(Thread.State state) {
    if (frames.isEmpty()) {
      return null;
    }
    StackTraceElement top = frames.get(0);
    boolean runs = state == Thread.State.RUNNABLE;
    boolean inFiles =
        library.stream().anyMatch(frame -> frame.getClassName().startsWith("tutti.internal.file."));
    if (!call().isEmpty()) {
      return inFiles && isInProgress("outside") ? Mode.FILE_ACCESS : Mode.CALLING;
    } else if (inFiles && runs) {
      return Mode.FILE_ACCESS;
    } else if (site().isEmpty()) {
      // A virtual thread is not listed, but its carrier shows that it runs.
      return top.getClassName().equals("jdk.internal.vm.Continuation") ? Mode.COMPUTING : null;
    } else if (library.stream().anyMatch(frame -> frame.getMethodName().startsWith("sleep"))
        || (library.size() == 2 && frames.get(1).getMethodName().equals("parkNanos"))) {
      return Mode.SLEEPING;
    } else if (!runs) {
      return Mode.PARKED;
    }
    String type = top.getClassName();
    boolean transfers =
        type.startsWith("sun.nio.") || type.startsWith("java.io.") || type.startsWith("java.net.");
    return top.isNativeMethod() && transfers ? Mode.INPUT_OUTPUT : Mode.COMPUTING;
  }
}
