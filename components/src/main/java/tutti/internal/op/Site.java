package tutti.internal.op;

import java.lang.StackWalker.StackFrame;
import java.util.Optional;

/** A line of the user's program. */
public record Site(String type, String method, String file, int line) {
  /** Stands for a stack with none of the program's frames. */
  public static final Site UNKNOWN = new Site("", "", "", -1);

  /** Returns where the current thread left the program for Tutti. It takes some microseconds. */
  public static Site here() {
    Optional<StackFrame> caller =
        StackWalker.getInstance()
            .walk(frames -> frames.filter(frame -> isUsers(frame.getClassName())).findFirst());
    return caller.isEmpty() ? UNKNOWN : of(caller.get().toStackTraceElement());
  }

  /** Returns the line of a frame. */
  public static Site of(StackTraceElement frame) {
    String file = frame.getFileName();
    return new Site(
        frame.getClassName(),
        frame.getMethodName(),
        file == null ? "" : file,
        frame.getLineNumber());
  }

  /** Returns whether a class is neither the library's nor the JDK's. The commands are programs. */
  public static boolean isUsers(String type) {
    if (type.startsWith("tutti.internal.")) {
      return type.startsWith("tutti.internal.cli.");
    }
    return !type.startsWith("mpi.")
        && !type.startsWith("tutti.gpu.")
        && !type.startsWith("java.")
        && !type.startsWith("sun.")
        && !type.startsWith("jdk.");
  }

  /** Returns {@code Solver.java:88}, or the method where the class was compiled without lines. */
  @Override
  public String toString() {
    if (type.isEmpty()) {
      return "an unknown line";
    }
    return file.isEmpty() || line < 0 ? type + "." + method : file + ":" + line;
  }
}
