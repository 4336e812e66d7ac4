package tutti.tests.contract;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import javax.management.JMException;
import javax.management.ObjectName;

/** Asks this rank's JVM what its optimising compiler, C2, has compiled. */
final class CompiledCode {
  /** The fast path of a collective, and the start and end of the general path. */
  private final List<String> missing =
      new ArrayList<>(
          List.of(
              "tutti.internal.comm.FastCollective.run(",
              "tutti.internal.operation.Operation.start(",
              "tutti.internal.operation.Operation.finish("));

  /**
   * Returns the hot methods that no call has yet found compiled. One that was may since have been
   * inlined into its callers.
   */
  List<String> missing() throws JMException {
    ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
    Object list =
        ManagementFactory.getPlatformMBeanServer().invoke(commands, "compilerCodelist", null, null);
    // A line holds an id, a tier, a state that is 0 while in use, and a method.
    List<String> lines = list.toString().lines().filter(it -> it.contains(" 4 0 ")).toList();
    missing.removeIf(method -> lines.stream().anyMatch(line -> line.contains(method)));
    return missing;
  }
}
