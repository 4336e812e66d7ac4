package tutti.tests.gpucheck;

import static org.testng.Assert.assertEquals;
import static tutti.tests.launch.OnDevice.STAGING;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import tutti.tests.contract.DeviceContractTest;
import tutti.tests.contract.Suite;
import tutti.tests.launch.Launch;
import tutti.tests.launch.OnDevice;
import tutti.tests.launch.Project;
import tutti.tests.launch.Result;
import tutti.tests.lifecycle.DeviceLifecycleTest;
import tutti.tests.lifecycle.DeviceLifecycleTest.Part;

/** Runs the suites and the benchmark on this machine's device, and prints a verdict. */
public final class GpuCheck {
  /** The size of the largest jobs. */
  static final int RANKS = 3;

  private static final Duration TOTAL = Duration.ofMinutes(9);
  private static final List<String> BACKENDS = List.of(Probe.AUTO, "cuda", "hip", "opencl");
  private static final List<String> PARTS =
      List.of("kernels", "benchmark", "contract", "lifecycle");
  private static final List<String> PATHS = List.of(STAGING, "pipeline", "plan", "ipc", "nccl");
  private static final long MIB = 1 << 20;

  private final Steps steps;
  private final Probe device;
  private final boolean named;
  private final List<Long> sizes;
  private final int milliseconds;
  private final List<String> paths = new ArrayList<>(PATHS);
  private final Set<String> pathsRun = new TreeSet<>();
  private final List<String> targets = new ArrayList<>();
  private NcclProbe nccl = new NcclProbe(0, "--paths leaves it out");

  private GpuCheck(Steps steps, Probe device, boolean named) {
    this.steps = steps;
    this.device = device;
    this.named = named;
    sizes = device.isGpu() ? List.of(MIB, 4 * MIB, 32 * MIB, 256 * MIB) : List.of(MIB, 4 * MIB);
    milliseconds = device.isGpu() ? 500 : 20;
  }

  public static void main(String[] args) {
    String backend = Probe.AUTO;
    List<String> parts = PARTS;
    List<String> paths = PATHS;
    for (int i = 0; i < args.length; i += 2) {
      List<String> values = List.of((i + 1 < args.length ? args[i + 1] : "").split(",", -1));
      if (args[i].equals("--gpu") && values.size() == 1 && BACKENDS.containsAll(values)) {
        backend = values.get(0);
      } else if (args[i].equals("--only") && PARTS.containsAll(values)) {
        parts = values;
      } else if (args[i].equals("--paths") && PATHS.containsAll(values)) {
        paths = values;
      } else {
        System.err.printf(
            "gpu-check: cannot use %s %s; give --gpu with one of %s, --only with some of %s,"
                + " or --paths with some of %s%n",
            args[i], String.join(",", values), BACKENDS, PARTS, PATHS);
        System.exit(2);
      }
    }
    Steps steps = new Steps(TOTAL, System.out);
    String wanted = backend;
    Probe device = steps.run("device", () -> Probe.of(wanted, steps), Probe::toString);
    List<String> gaps =
        device == null
            ? List.of()
            : new GpuCheck(steps, device, !wanted.equals(Probe.AUTO)).run(parts, paths);
    System.out.println(steps.verdict(gaps));
    System.exit(steps.allPassed() ? 0 : 1);
  }

  /** Returns what went unchecked. */
  private List<String> run(List<String> parts, List<String> wantedPaths) {
    if (!device.hasPeerPaths()) {
      paths.remove("ipc");
      nccl = new NcclProbe(0, "OpenCL has no NCCL");
    } else if (wantedPaths.contains("nccl")) {
      nccl =
          Objects.requireNonNullElse(
              steps.run(
                  "nccl from C", () -> NcclProbe.of(device.backend(), steps), String::valueOf),
              new NcclProbe(0, "it fails when called from C"));
    }
    paths.retainAll(wantedPaths);
    if (nccl.ranks() == 0) {
      paths.remove("nccl");
    }
    if (parts.contains("kernels")) {
      for (String part : List.of("contract", "reductions")) {
        steps.run("kernels " + part, () -> kernels(part), result -> "");
      }
    }
    if (parts.contains("benchmark")) {
      benchmark();
    }
    if (parts.contains("contract") && !paths.isEmpty()) {
      paths.forEach(path -> contract(row(path)));
      contract(row(paths.get(paths.size() - 1)).mixed());
    }
    if (parts.contains("lifecycle")) {
      paths.forEach(path -> lifecycle(row(path)));
    }
    System.out.println("\nDevice:  " + device);
    System.out.println("Parts:   " + String.join(", ", parts));
    System.out.println("Paths:   " + (pathsRun.isEmpty() ? "none" : String.join(", ", pathsRun)));
    targets.forEach(System.out::println);
    return gaps(parts, wantedPaths);
  }

  private List<String> gaps(List<String> parts, List<String> wantedPaths) {
    List<String> gaps = new ArrayList<>();
    if (!device.isGpu()) {
      gaps.add("the device is not a GPU");
    }
    gaps.addAll(nccl.gaps(device.devices(), pathsRun.contains("nccl")));
    if (!parts.containsAll(PARTS) || !wantedPaths.containsAll(PATHS)) {
      gaps.add("options left steps out");
    }
    return gaps;
  }

  private int mostRanks(OnDevice row) {
    return row.path().equals("nccl") ? nccl.ranks() : RANKS;
  }

  private OnDevice row(String path) {
    OnDevice row = OnDevice.of(device.backend(), path);
    return (path.equals("nccl") ? row.withFewCommunicators() : row)
        .with(
            launch -> {
              launch.timeout(steps.limit());
              if (path.equals("nccl")) {
                NcclProbe.ENVIRONMENT.forEach(launch::env);
              } else if (path.equals(STAGING) && named) {
                // Left unset, gpu could pick another back end than the one asked for.
                launch.parameter("gpu", device.backend()).parameter("coll", "^gpu");
              }
            });
  }

  private Result kernels(String part) {
    return Launch.of("tutti.internal.gpu.backend.DeviceChecks")
        .classPath(Project.built("coll-gpu/target/test-classes"))
        .singleton()
        .args(device.backend(), part)
        .timeout(steps.limit())
        .run()
        .assertSuccess();
  }

  private void contract(OnDevice row) {
    int oneIn = device.isGpu() ? 10 : 24;
    suite(
        "contract " + row,
        row,
        () -> DeviceContractTest.run(row, Launch.of(Suite.class).ranks(mostRanks(row)), oneIn));
  }

  private void lifecycle(OnDevice row) {
    for (Part part : Part.values()) {
      String name = "lifecycle " + row + " " + part.toString().toLowerCase(Locale.ROOT);
      if (part.ranks() <= mostRanks(row)) {
        suite(name, row, () -> DeviceLifecycleTest.run(row, part));
      }
    }
  }

  private void suite(String name, OnDevice row, Supplier<Result> job) {
    steps.run(
        name,
        () -> noted(row, job.get()),
        result -> {
          Set<String> collectives = OnDevice.pathsTaken(result).get(row.path());
          return collectives == null ? "" : "collectives on the path: " + collectives.size();
        });
  }

  /** Only a job that passed counts for the paths that it says it took. */
  private Result noted(OnDevice row, Result passed) {
    pathsRun.addAll(
        row.path().equals(STAGING) ? Set.of(STAGING) : OnDevice.pathsTaken(passed).keySet());
    return passed;
  }

  private void benchmark() {
    Targets judge = new Targets(device.isGpu());
    long bytes = sizes.get(sizes.size() - 1);
    Launch kernel =
        timed(KernelTimes.class).singleton().args(device.backend(), milliseconds, bytes);
    SortedMap<Long, Double> byInputs =
        steps.run("time kernel", () -> times(kernel.run(), List.of(1L, 2L)), times -> "");
    target("Kernel at 85% of a device copy's bandwidth", judge.kernel(bytes, byInputs));

    SortedMap<Long, Double> byHand =
        allreduce("by hand", row(STAGING).with(GpuCheck::onOneDevice), true);
    for (String path : paths) {
      if (!path.equals("nccl")) {
        allreduce(path, row(path).with(GpuCheck::onOneDevice), false);
      }
    }
    Set<String> chosen = new TreeSet<>();
    SortedMap<Long, Double> byDefault =
        time(
            "time default",
            () -> {
              Result result =
                  onOneDevice(allreduceJob(false))
                      .parameter("gpu", device.backend())
                      .parameter("coll_verbose", true)
                      .run();
              chosen.addAll(OnDevice.pathsTaken(result).keySet());
              return result;
            });
    target(
        "Allreduce on a shared device at 10x copying by hand, on path " + chosen,
        judge.allreduce(bytes, byDefault, byHand));

    String overNccl = Targets.UNMEASURED + "NCCL never ran (" + nccl.refusal() + ")";
    if (paths.contains("nccl")) {
      SortedMap<Long, Double> fromC =
          time(
              "time nccl from C",
              () -> NcclProbe.time(device.backend(), 2, milliseconds, sizes, steps.limit()));
      overNccl = judge.nccl(allreduce("nccl", row("nccl"), false), fromC, device.devices());
    }
    target("Allreduce over NCCL within 10% of C's", overNccl);
  }

  private void target(String goal, String outcome) {
    targets.add("Target:  " + goal + "\n         " + outcome);
  }

  /** Hides every device but the first of those that this process may use. */
  private static Launch onOneDevice(Launch launch) {
    for (String variable : List.of("CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES")) {
      launch.env(variable, System.getenv().getOrDefault(variable, "0").split(",", -1)[0]);
    }
    return launch;
  }

  private SortedMap<Long, Double> allreduce(String name, OnDevice row, boolean byHand) {
    return time(
        "time " + name,
        () ->
            noted(
                row, row.assertPathRan(row.configure(allreduceJob(byHand)).run().assertSuccess())));
  }

  private Launch allreduceJob(boolean byHand) {
    return timed(AllreduceTimes.class).args(byHand, milliseconds).args(sizes.toArray());
  }

  /** A rank bound to one core would share it with the driver's threads, as C's ranks do not. */
  private Launch timed(Class<?> program) {
    return Launch.of(program)
        .withoutJvmDefaults()
        .mpirunOption("--bind-to", "none")
        .timeout(steps.limit());
  }

  private SortedMap<Long, Double> time(String name, Supplier<Result> job) {
    return steps.run(
        name,
        () -> times(job.get(), sizes),
        times ->
            times.entrySet().stream()
                .map(at -> at.getKey() / MIB + " MiB: " + Math.round(at.getValue()) + " us")
                .collect(Collectors.joining(", ")));
  }

  /** Passes over other lines, since libraries print their own. */
  private static SortedMap<Long, Double> times(Result result, List<Long> keys) {
    SortedMap<Long, Double> times = new TreeMap<>();
    result
        .assertSuccess()
        .stdout()
        .lines()
        .filter(line -> line.matches("\\d+ [\\d.E]+"))
        .map(line -> line.split(" ", -1))
        .forEach(words -> times.put(Long.valueOf(words[0]), Double.valueOf(words[1])));
    assertEquals(List.copyOf(times.keySet()), keys, "the figures of " + result);
    return times;
  }
}
