package tutti.tests.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import tutti.internal.jni.Environment;
import tutti.internal.jni.NativeLibrary;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Project;

/**
 * The mocks of the GPU libraries, from {@code tests/src/test/c/gpu}. The constants name the
 * environment variables that steer them. A call has the name in the first column of coll-gpu's
 * {@code cuda_api.h}, such as {@code allocate}, {@code ipc_open} or {@code download}. Two more,
 * {@code kernel} and {@code transfer}, stand for queued work as it runs, and their errors stick. So
 * does {@code program_work}, for what a {@link ProgramStream} has queued.
 */
public enum Mocks {
  CUDA,
  HIP;

  /** How many devices there are; 1 by default. */
  public static final String DEVICES = "GPU_MOCK_DEVICES";

  /** The bytes of device memory that a process can allocate; 16 GiB by default. */
  public static final String MEMORY = "GPU_MOCK_MEMORY";

  /**
   * A list of {@code [RANK:]CALL[@NTH]=ERROR}, such as {@code 1:allocate@2=2,kernel=700}. The
   * errors are in {@code mock.h}.
   */
  public static final String FAULTS = "GPU_MOCK_FAULTS";

  /** A file to which each call adds the line {@code RANK CALL BYTES}. */
  public static final String LOG = "GPU_MOCK_LOG";

  /** The size of the pieces that allocations seem to be mapped in; one piece by default. */
  public static final String MAPPING = "GPU_MOCK_MAPPING";

  /**
   * What new device memory seems to come from: {@code context} for one that is not the primary,
   * {@code managed}, {@code pool} or {@code vmm}. By default it is the primary context's.
   */
  public static final String ALLOCATOR = "GPU_MOCK_ALLOCATOR";

  /** Ten times the newest version of PTX that the driver takes. */
  public static final String PTX = "GPU_MOCK_PTX";

  /** What {@code hipRuntimeGetVersion} gives. Below 60000000 the constants are HIP 5.2's. */
  public static final String HIP_VERSION = "GPU_MOCK_HIP_VERSION";

  private static final Set<String> made = new HashSet<>();

  /** Returns the value of the {@code gpu} parameter that names this back end. */
  public String backend() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Builds the libraries, unless they are up to date, and returns their folder. */
  public Path folder() {
    make(backend());
    return Project.built("tests/target/mocks/" + backend());
  }

  /** Makes a job find these libraries first. It sets no parameter. */
  public Launch on(Launch launch) {
    String others = System.getenv("LD_LIBRARY_PATH");
    return launch.env("LD_LIBRARY_PATH", folder() + (others == null ? "" : ":" + others));
  }

  /** Counts the calls of one name that the running rank has in the {@link #LOG}. */
  public static long calls(String name) throws IOException {
    String start = System.getenv().getOrDefault("PMIX_RANK", "0") + " " + name + " ";
    try (Stream<String> log = Files.lines(Path.of(System.getenv(LOG)))) {
      return log.filter(line -> line.startsWith(start)).count();
    }
  }

  /** Changes a variable of the running rank. New faults count their calls from here. */
  public static void set(String variable, Object value) {
    NativeLibrary.loadCore();
    Environment.force(variable, value.toString());
  }

  private static synchronized void make(String target) {
    if (made.contains(target)) {
      return;
    }
    try {
      Process make =
          new ProcessBuilder("make", "-s", target)
              .directory(Project.built("tests/src/test/c/gpu").toFile())
              .redirectErrorStream(true)
              .start();
      String output = new String(make.getInputStream().readAllBytes(), UTF_8);
      assertEquals(make.onExit().join().exitValue(), 0, output);
      made.add(target);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
