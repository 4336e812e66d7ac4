package tutti.tests.gpucheck;

import static org.testng.Assert.assertEquals;
import static tutti.tests.launch.OnDevice.STAGING;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import tutti.tests.contract.DeviceContractTest;
import tutti.tests.contract.Suite;
import tutti.tests.launch.Job;
import tutti.tests.launch.Launch;
import tutti.tests.launch.OnDevice;
import tutti.tests.launch.Project;
import tutti.tests.launch.Result;
import tutti.tests.lifecycle.DeviceLifecycleTest;
import tutti.tests.lifecycle.DeviceLifecycleTest.Part;

/** Runs the suites and the benchmark on this machine's device, and prints a verdict. */
public final class GpuCheck {
  private static final Duration TOTAL = Duration.ofSeconds(460);
  private static final List<String> BACKENDS = List.of(Probe.AUTO, "cuda", "hip", "opencl");
  private static final List<String> PARTS =
      List.of("kernels", "benchmark", "contract", "lifecycle");
  private static final long MIB = 1 << 20;

  /** The status of bench/nccl.c when the library is absent or refuses. */
  private static final int UNAVAILABLE = 3;

  /** Ranks may share a GPU, and NCCL's own sockets stay on this machine. */
  private static final Map<String, String> FOR_NCCL =
      Map.of("NCCL_MULTI_RANK_GPU_ENABLE", "1", "NCCL_SOCKET_IFNAME", "lo");

  private final Steps steps;
  private final Probe device;
  private final boolean named;
  private final List<Long> sizes;
  private final int milliseconds;
  private final List<String> paths = new ArrayList<>(List.of(STAGING, "pipeline", "plan"));
  private final Set<String> pathsRun = new TreeSet<>();
  private final List<String> targets = new ArrayList<>();
  private String withoutNccl = "OpenCL has no NCCL";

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
    for (int i = 0; i < args.length; i += 2) {
      List<String> values = List.of((i + 1 < args.length ? args[i + 1] : "").split(",", -1));
      if (args[i].equals("--gpu") && values.size() == 1 && BACKENDS.containsAll(values)) {
        backend = values.get(0);
      } else if (args[i].equals("--only") && PARTS.containsAll(values)) {
        parts = values;
      } else {
        System.err.printf(
            "gpu-check: cannot use %s %s; give --gpu with one of %s, or --only with some of %s%n",
            args[i], String.join(",", values), BACKENDS, PARTS);
        System.exit(2);
      }
    }
    Steps steps = new Steps(TOTAL, System.out);
    String wanted = backend;
    Probe device = steps.run("device", () -> Probe.of(wanted, steps), Probe::toString);
    if (device != null) {
      new GpuCheck(steps, device, !wanted.equals(Probe.AUTO)).run(parts);
    }
    System.out.println(steps);
    System.exit(steps.allPassed() ? 0 : 1);
  }

  private void run(List<String> parts) {
    if (device.hasPeerPaths()) {
      paths.add("ipc");
      withoutNccl = steps.run("nccl from C", this::whyNoNccl, why -> why);
      if (withoutNccl == null) {
        withoutNccl = "NCCL fails when called from C";
      } else if (withoutNccl.isEmpty()) {
        paths.add("nccl");
      }
    }
    if (parts.contains("kernels")) {
      for (String part : List.of("contract", "reductions")) {
        steps.run("kernels " + part, () -> kernels(part), result -> "");
      }
    }
    if (parts.contains("benchmark")) {
      benchmark();
    }
    if (parts.contains("contract")) {
      paths.forEach(path -> contract(row(path)));
      contract(row(paths.get(paths.size() - 1)).mixed());
    }
    if (parts.contains("lifecycle")) {
      paths.forEach(path -> lifecycle(row(path)));
    }
    System.out.println("\nDevice:  " + device);
    System.out.println("Parts:   " + String.join(", ", parts));
    System.out.println("Paths:   " + (pathsRun.isEmpty() ? "none" : String.join(", ", pathsRun)));
    if (!paths.contains("nccl")) {
      System.out.println("No nccl: " + withoutNccl);
    }
    targets.forEach(System.out::println);
  }

  private OnDevice row(String path) {
    OnDevice row = OnDevice.of(device.backend(), path);
    return (path.equals("nccl") ? row.withFewCommunicators() : row)
        .with(
            launch -> {
              launch.timeout(steps.limit());
              if (path.equals("nccl")) {
                FOR_NCCL.forEach(launch::env);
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
        () -> DeviceContractTest.run(row, Launch.of(Suite.class).ranks(3), oneIn));
  }

  private void lifecycle(OnDevice row) {
    for (Part part : Part.values()) {
      String name = "lifecycle " + row + " " + part.toString().toLowerCase(Locale.ROOT);
      suite(name, row, () -> DeviceLifecycleTest.run(row, part));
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

    String overNccl = Targets.UNMEASURED + withoutNccl;
    if (paths.contains("nccl")) {
      SortedMap<Long, Double> fromC =
          time("time nccl from C", () -> ncclFromC(milliseconds, sizes));
      overNccl = judge.nccl(allreduce("nccl", row("nccl"), false), fromC);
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

  /** Returns nothing if NCCL works when called from C. Then it must for Tutti too. */
  private String whyNoNccl() {
    Result result = ncclFromC(0, List.of(MIB));
    if (result.status() == UNAVAILABLE) {
      return result
          .stderr()
          .lines()
          .filter(line -> line.matches("(absent|refuses).*"))
          .findFirst()
          .orElseThrow();
    }
    result.assertSuccess();
    return "";
  }

  private Result ncclFromC(int time, List<Long> bytes) {
    List<String> command = new ArrayList<>();
    command.add(Project.built("target/gpu-check/nccl").toString());
    command.addAll(List.of(device.backend(), Integer.toString(time)));
    bytes.forEach(size -> command.add(size.toString()));
    return Job.run(command, FOR_NCCL, steps.limit());
  }
}
