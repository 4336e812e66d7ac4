package tutti.tests.launch;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tutti.spi.Collective;

/**
 * One way to run a suite on device buffers: a row of a test, or a step of scripts/gpu-check.
 *
 * @param path the only path of coll-gpu that may run, or {@link #STAGING}
 * @param settings gives a job whatever else the row needs, such as the double of a library
 */
public record OnDevice(String backend, String path, Memory memory, Consumer<Launch> settings) {
  /** No path: {@code gpu} stays unset, so the first buffer picks a back end. */
  public static final String STAGING = "staging";

  private static final String FEW = "tests.fewCommunicators";

  private static final Pattern TAKEN = Pattern.compile("tutti: gpu: (\\w+) takes path (\\w+)");

  public static OnDevice of(String backend, String path) {
    return new OnDevice(backend, path, Memory.DEVICE, launch -> {});
  }

  public OnDevice mixed() {
    return new OnDevice(backend, path, Memory.MIXED, settings);
  }

  public OnDevice with(Consumer<Launch> more) {
    return new OnDevice(backend, path, memory, settings.andThen(more));
  }

  /** For real NCCL, which takes about a second to make each communicator. */
  public OnDevice withFewCommunicators() {
    return with(launch -> launch.property(FEW, true));
  }

  /** Tells whether the running job's cases may make communicators for the sake of a collective. */
  public static boolean affordsCommunicators(Collective collective) {
    return collective == Collective.ALLREDUCE || !Boolean.getBoolean(FEW);
  }

  public Launch configure(Launch launch) {
    launch.property(Memory.PROPERTY, memory).parameter("coll_verbose", true);
    if (!path.equals(STAGING)) {
      launch
          .parameter("gpu", backend)
          .parameter("coll_gpu_paths", path)
          .parameter("coll_gpu_min_size", 0);
    }
    settings.accept(launch);
    return launch;
  }

  /** Returns the collectives that a job said it ran on each path. */
  public static Map<String, Set<String>> pathsTaken(Result result) {
    Map<String, Set<String>> taken = new TreeMap<>();
    for (Matcher line = TAKEN.matcher(result.stderr()); line.find(); ) {
      taken.computeIfAbsent(line.group(2), path -> new TreeSet<>()).add(line.group(1));
    }
    return taken;
  }

  /** Checks that a job took no other path, and this one for allreduce if every rank could. */
  public Result assertPathRan(Result result) {
    Map<String, Set<String>> taken = pathsTaken(result);
    Set<String> collectives = taken.remove(path);
    assertEquals(taken, Map.of(), "other paths than " + path);
    if (!path.equals(STAGING) && memory == Memory.DEVICE) {
      assertTrue(
          collectives != null && collectives.contains("allreduce"),
          "no allreduce took path " + path + "\n" + result);
    }
    return result;
  }

  @Override
  public String toString() {
    return backend + "/" + path + (memory == Memory.MIXED ? "/mixed" : "");
  }
}
