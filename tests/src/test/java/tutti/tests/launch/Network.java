package tutti.tests.launch;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What the calling rank has opened of the network. */
public final class Network {
  private static final String LISTENING = "0A";

  private Network() {}

  public static boolean isUcxLoaded() throws IOException {
    return Files.readString(Path.of("/proc/self/maps")).contains("/libucs.so");
  }

  /** Returns the addresses on which this process listens, as the kernel writes them. */
  public static List<String> ports() throws IOException {
    Set<String> own = new HashSet<>();
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      try {
        own.add(Files.readSymbolicLink(descriptor.toPath()).toString());
      } catch (NoSuchFileException closed) {
        // It has been closed since it was listed, as the listing's own always has.
      }
    }
    return Files.readAllLines(Path.of("/proc/net/tcp")).stream()
        .map(line -> line.strip().split("\\s+", -1))
        .filter(row -> row[3].equals(LISTENING) && own.contains("socket:[" + row[9] + "]"))
        .map(row -> row[1])
        .toList();
  }
}
