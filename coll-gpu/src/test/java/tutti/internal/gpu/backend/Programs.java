package tutti.internal.gpu.backend;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs compilers and JVMs that must succeed. */
final class Programs {
  private static final int TIME_LIMIT_SECONDS = 300;

  private Programs() {}

  /** Returns a new folder that the next clean removes. */
  static Path folder() throws IOException {
    return Files.createTempDirectory(Path.of("target"), "test");
  }

  static void java(Map<String, String> environment, Class<?> main, String argument)
      throws Exception {
    String java = System.getProperty("java.home") + "/bin/java";
    run(environment, java, "-cp", System.getProperty("java.class.path"), main.getName(), argument);
  }

  static void cc(String arguments) throws Exception {
    run(Map.of(), ("cc " + arguments).split(" "));
  }

  static void run(Map<String, String> environment, String... command) throws Exception {
    Path log = Path.of("target", "program.log");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectInput(new File("/dev/null"))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().putAll(environment);
    Process process = builder.start();
    try {
      boolean ended = process.waitFor(TIME_LIMIT_SECONDS, TimeUnit.SECONDS);
      assertTrue(ended, command[0] + " hung, having printed: " + Files.readString(log));
      assertEquals(process.exitValue(), 0, Files.readString(log));
    } finally {
      process.destroyForcibly();
    }
  }
}
