package tutti.tests.launch;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.testng.Assert;
import org.testng.SkipException;

/**
 * Describes a job and runs it on {@code mpi.jar}. Unless told otherwise a job has two ranks, uses
 * the JVM that runs the tests, checks for leaks at {@code Finalize} and stays on loopback.
 */
public final class Launch {
  /**
   * The system property that runs every job under {@code diag_check}, and fails a test whose job
   * prints a word from it. Jobs that set that parameter themselves are left alone.
   */
  public static final String CHECKED = "launch.checked";

  private static final String DIAG_CHECK = "diag_check";

  /** A job that keeps failing is not restarted for ever. */
  private static final int MOST_FAILURES = 5;

  private final String mainClass;
  private final Map<String, String> properties = new LinkedHashMap<>();
  private final Map<String, String> environment = new LinkedHashMap<>();
  private final List<String> jvmOptions = new ArrayList<>();
  private final List<String> mpirunOptions = new ArrayList<>();
  private final List<String> arguments = new ArrayList<>();
  private final List<Path> classPath = new ArrayList<>();
  private final Map<Integer, List<String>> rankOptions = new LinkedHashMap<>();
  private final Map<Integer, List<String>> wrappers = new LinkedHashMap<>();
  private final Map<Integer, Path> rankHomes = new LinkedHashMap<>();
  private List<Integer> hosts = List.of();
  private Path javaHome = Path.of(System.getProperty("java.home"));
  private List<String> jvmDefaults =
      List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xshare:auto");
  private Launcher launcher = Launcher.MPIRUN;
  private List<String> libraries = List.of();
  private int ranks = 2;
  private boolean singleton;
  private Duration timeout = Duration.ofMinutes(4);

  private Launch(String mainClass) {
    this.mainClass = mainClass;
    classPath(Project.mpiJar(), Project.originOf(Launch.class), Project.originOf(Assert.class));
    parameter("leak_check", true);
    if (Boolean.getBoolean(CHECKED)) {
      parameter(DIAG_CHECK, true).property(CHECKED, true);
    }
    env("OMPI_ALLOW_RUN_AS_ROOT", "1");
    env("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
    env("UCX_NET_DEVICES", "lo");
    // Each job has a new home, where PoCL and CUDA would compile every kernel anew.
    Path target = Project.built("tests/target");
    if (Files.isWritable(target)) {
      env("POCL_CACHE_DIR", target.resolve("pocl").toString());
      env("CUDA_CACHE_PATH", target.resolve("cuda-cache").toString());
    }
  }

  public static Launch of(Class<?> mainClass) {
    return of(mainClass.getName());
  }

  public static Launch of(String mainClass) {
    return new Launch(mainClass);
  }

  /** Puts mpj.jar in the place of mpi.jar. */
  public Launch onMpjJar() {
    return jar(Project.mpjJar());
  }

  /** Puts another jar in the place of mpi.jar. */
  public Launch jar(Path jar) {
    classPath.set(0, jar);
    return this;
  }

  public Launch ranks(int count) {
    ranks = count;
    return this;
  }

  /**
   * Runs a rank on each of the listed hosts of scripts/hosts, which count from 1. Skips the test
   * where they cannot be made.
   */
  public Launch hosts(List<Integer> hostOfEachRank) {
    Hosts.require();
    hosts = hostOfEachRank;
    return ranks(hosts.size());
  }

  /** Chooses what starts the job. Running it skips the test if that is not installed. */
  public Launch launcher(Launcher choice) {
    launcher = choice;
    return this;
  }

  /** Gives the ranks {@link Peers#newUcx} in place of the system's UCX, or skips the test. */
  public Launch newUcx() {
    libraries = List.of("env", "LD_LIBRARY_PATH=" + Peers.newUcx());
    return this;
  }

  public Launch javaHome(Path home) {
    javaHome = home;
    return this;
  }

  /** Starts one rank's JVM through a command such as {@code taskset} or {@code env}. */
  public Launch wrapperOnRank(int rank, String... command) {
    wrappers.computeIfAbsent(rank, r -> new ArrayList<>()).addAll(List.of(command));
    return this;
  }

  /**
   * Gives each of the first ranks a user namespace, as rootless Apptainer does, and what else these
   * options of {@code unshare} ask for. Skips the test where that is not allowed.
   */
  public Launch inContainers(int count, String... options) {
    List<String> wrapper = new ArrayList<>(List.of("unshare", "--map-root-user"));
    wrapper.addAll(List.of(options));
    List<String> trial = new ArrayList<>(wrapper);
    trial.add("true");
    if (Job.run(trial, Map.of(), Duration.ofMinutes(1)).status() != 0) {
      throw new SkipException("this user cannot make user namespaces");
    }
    for (int rank = 0; rank < count; rank++) {
      wrapperOnRank(rank, wrapper.toArray(String[]::new));
    }
    // Ranks with the same pid would share the JVM's file of counters.
    return jvmOption("-XX:-UsePerfData");
  }

  /** Runs these ranks on an emulated aarch64, inside any wrappers that they have. */
  public Launch onAarch64(int... emulated) {
    Path root = Peers.aarch64();
    for (int rank : emulated) {
      wrapperOnRank(rank, "qemu-aarch64", "-cpu", "neoverse-n1", "-L", root.toString());
      rankHomes.put(rank, root.resolve(Peers.AARCH64_JRE));
    }
    return this;
  }

  /** Runs plain {@code java}, with no launcher. */
  public Launch singleton() {
    singleton = true;
    return ranks(1);
  }

  /** Sets one of Tutti's parameters on every rank. */
  public Launch parameter(String name, Object value) {
    if (name.equals(DIAG_CHECK)) {
      properties.remove(CHECKED);
    }
    return property("tutti." + name, value);
  }

  /** Sets a system property on every rank. */
  public Launch property(String name, Object value) {
    properties.put(name, value.toString());
    return this;
  }

  public Launch jvmOption(String... options) {
    jvmOptions.addAll(List.of(options));
    return this;
  }

  /** Gives one rank options that override those of the others. */
  public Launch jvmOptionOnRank(int rank, String... options) {
    rankOptions.computeIfAbsent(rank, r -> new ArrayList<>()).addAll(List.of(options));
    return this;
  }

  /** Drops the options that make a JVM start cheaply: the serial collector and C1 alone. */
  public Launch withoutJvmDefaults() {
    jvmDefaults = List.of();
    return this;
  }

  /** Has every rank copy arrays instead of pinning them, which {@link Cases} then asserts. */
  public Launch withoutPins() {
    return jvmOption("-Xcheck:jni").property(Cases.UNPINNED, true);
  }

  public Launch env(String name, String value) {
    environment.put(name, value);
    return this;
  }

  public Launch mpirunOption(String... options) {
    mpirunOptions.addAll(List.of(options));
    return this;
  }

  /** Adds to the class path, which starts with mpi.jar, the tests and TestNG. */
  public Launch classPath(Path... entries) {
    classPath.addAll(List.of(entries));
    return this;
  }

  public Launch args(Object... values) {
    Stream.of(values).map(String::valueOf).forEach(arguments::add);
    return this;
  }

  public Launch timeout(Duration limit) {
    timeout = limit;
    return this;
  }

  /**
   * Runs the job to its end. A JVM's crash or a time-out fails the test; an exit status does not.
   */
  public Result run() {
    Result result = Job.run(command(), environment, timeout);
    result.assertEndedByItself();
    return withoutAlarm(result);
  }

  /**
   * Runs a job that aborts in Init. Open MPI 4.1's mpirun may then fail to exit, so it is enough
   * that every rank has ended.
   */
  public Result runToAnAbortInInit() {
    Result result = Job.run(command(), environment, timeout);
    if (!result.stderr().endsWith(Job.ONLY_THE_LAUNCHER)) {
      result.assertEndedByItself();
      result.assertFailure();
    }
    return result;
  }

  private Result withoutAlarm(Result result) {
    return properties.containsKey(CHECKED) ? result.assertNeverPrinted(DIAG_CHECK) : result;
  }

  /**
   * Runs a job made of {@link Cases} and fails the test unless all of them pass. A failed case ends
   * the job, which is then started again from the next case, so that one run reports several.
   */
  public Result runCases() {
    String only = System.getProperty(Cases.ONLY);
    if (only != null) {
      property(Cases.ONLY, only);
    }
    List<String> failures = new ArrayList<>();
    long start = System.nanoTime();
    while (true) {
      Duration left = timeout.minusNanos(System.nanoTime() - start);
      Result result = Job.run(command(), environment, left);
      int unfinished = result.cases().unfinished();
      if (result.succeeded() && failures.isEmpty()) {
        if (only != null && !result.cases().finishedOn(ranks)) {
          throw new SkipException("no case of this job starts with " + only);
        }
        Assert.assertTrue(result.cases().finishedOn(ranks), "cases were left out\n" + result);
        return withoutAlarm(result);
      }
      if (!result.succeeded()) {
        failures.add(result.toString());
      }
      if (unfinished < 0 || result.timedOut() || failures.size() == MOST_FAILURES) {
        properties.remove(Cases.FROM);
        throw new AssertionError(String.join("\n\n", failures));
      }
      property(Cases.FROM, unfinished + 1);
    }
  }

  /** Runs the cases on JDK 25 as the docs advise, and fails the test if a JVM warns. */
  public void runCasesOnJdk25() throws IOException {
    Result result =
        javaHome(Peers.jdk(25)).jvmOption("--enable-native-access=ALL-UNNAMED").runCases();
    Assert.assertFalse(result.stderr().contains("WARNING"), result.toString());
  }

  /** Returns the command line that {@link #run} runs. */
  public List<String> command() {
    if (singleton) {
      return java(0);
    }
    List<String> command = new ArrayList<>(launcher.command());
    command.addAll(mpirunOptions);
    if (launcher == Launcher.LOCAL) {
      // All ranks are alike, and inherit from the launcher what the last one's wrapper sets.
      List<String> java = java(ranks - 1);
      int options = java.indexOf("-cp");
      command.addAll(0, java.subList(0, options));
      command.addAll(List.of("-n", Integer.toString(ranks)));
      command.addAll(java.subList(options, java.size()));
      return command;
    }
    if (!hosts.isEmpty()) {
      command.addAll(0, Hosts.command(Collections.max(hosts)));
      // Every host would bind its first rank to the same core.
      command.addAll(List.of("--bind-to", "none"));
    }
    int groups = rankOptions.isEmpty() && wrappers.isEmpty() && hosts.isEmpty() ? 1 : ranks;
    for (int group = 0; group < groups; group++) {
      if (group > 0) {
        command.add(":");
      }
      command.addAll(List.of("-n", Integer.toString(ranks / groups)));
      if (!hosts.isEmpty()) {
        command.addAll(List.of("--host", "host" + hosts.get(group)));
      }
      command.addAll(java(group));
    }
    return command;
  }

  Map<String, String> environment() {
    return environment;
  }

  private List<String> java(int rank) {
    List<String> command = new ArrayList<>(wrappers.getOrDefault(rank, List.of()));
    command.addAll(libraries);
    command.add(rankHomes.getOrDefault(rank, javaHome).resolve("bin/java").toString());
    // First, because mpirun takes the first word that contains "cp" for this option.
    command.add("-cp");
    command.add(
        classPath.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator)));
    // A killed JVM would leave its counters' file behind, and a crashed one a core file.
    command.addAll(List.of("-XX:-UsePerfData", "-XX:-CreateCoredumpOnCrash"));
    command.addAll(jvmDefaults);
    properties.forEach((name, value) -> command.add("-D" + name + "=" + value));
    command.addAll(jvmOptions);
    command.addAll(rankOptions.getOrDefault(rank, List.of()));
    command.add(mainClass);
    command.addAll(arguments);
    return command;
  }
}
