package tutti.internal.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.launch.PmixRequests.Reply;
import tutti.internal.progress.Progress;

/** The services of a launcher that speaks PMIx. */
final class PmixServices extends Services {
  private static final int DUPLICATE_KEY = -53;

  PmixServices(Progress progress) {
    super(progress);
  }

  @Override
  public boolean publish(String key, byte[] value) {
    byte[] bytes = key.getBytes(UTF_8);
    Reply reply = PmixRequests.make(progress, () -> PmixCalls.publish(bytes, value), bytes);
    if (reply.status() == DUPLICATE_KEY) {
      return false;
    }
    byte[] found = valueOf(reply, "publish");
    if (reply.replaced() && !Arrays.equals(found, value)) {
      // The entry was refused, or lies behind another process's. Only a reply tells which.
      PmixRequests.make(progress, () -> PmixCalls.unpublish(bytes), bytes);
      return publish(key, value);
    }
    return true;
  }

  @Override
  public byte @Nullable [] lookup(String key) {
    byte[] bytes = key.getBytes(UTF_8);
    return valueOf(PmixRequests.make(progress, () -> PmixCalls.lookup(bytes), bytes), "look up");
  }

  @Override
  public void unpublish(String key) {
    byte[] bytes = key.getBytes(UTF_8);
    valueOf(PmixRequests.make(progress, () -> PmixCalls.unpublish(bytes), bytes), "unpublish");
  }

  @Override
  public Supplier<@Nullable String> spawn(
      List<AppContext> programs, Map<String, String> attributes) {
    StringBuilder fields = new StringBuilder();
    Map<String, String> all = new HashMap<>(attributes);
    // Open MPI 4 cannot deliver the notice of a job's end, and prints an error if asked for it.
    if (System.getenv("OMPI_MCA_orte_hnp_uri") == null) {
      all.put("pmix.notecomp", "");
    }
    append(fields, pairs(all));
    for (AppContext program : programs) {
      fields.append(program.processes()).append('\0').append(program.folder()).append('\0');
      append(fields, program.commandLine());
      append(fields, program.variables());
      append(fields, pairs(program.placement()));
    }
    byte[] bytes = fields.toString().getBytes(UTF_8);
    Reply reply = PmixRequests.make(progress, () -> PmixCalls.spawn(programs.size(), bytes), null);
    byte[] job = reply.value();
    if (reply.status() != 0) {
      throw new Failure(
          ErrorClass.SPAWN,
          ("the launcher did not start %s: %s; check the command, the hosts and the free"
                  + " slots (mpirun --oversubscribe), and %s")
              .formatted(programs.get(0).name(), Pmix.describe(reply.status()), REMEDY));
    }
    String ended = "the job of " + programs.get(0).name() + " ended before it had called Init";
    return () -> job != null && PmixCalls.hasEnded(job) ? ended : null;
  }

  private static List<String> pairs(Map<String, String> map) {
    return map.entrySet().stream()
        .flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
        .toList();
  }

  private static void append(StringBuilder fields, List<String> list) {
    fields.append(list.size()).append('\0');
    for (String item : withoutZero(list)) {
      fields.append(item).append('\0');
    }
  }

  private static byte @Nullable [] valueOf(Reply reply, String action) {
    if (reply.status() != 0) {
      throw new Failure(
          ErrorClass.UNSUPPORTED_OPERATION,
          "the launcher refuses to %s names: %s; %s"
              .formatted(action, Pmix.describe(reply.status()), REMEDY));
    }
    return reply.value();
  }
}
