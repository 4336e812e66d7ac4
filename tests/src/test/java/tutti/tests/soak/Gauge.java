package tutti.tests.soak;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * What a rank may not use ever more of. The JVM must have a heap of fixed size, touched at once.
 */
enum Gauge {
  /** What survives a collection. The Z collector counts it in pages of 2 MiB. */
  HEAP(" KiB", 8 << 10),
  /** Private resident memory: malloc, direct buffers, UCX's pools and the JVM's own. */
  NATIVE(" KiB", 16 << 10),
  /** That, and the rank's share of files and shared memory, where UCX keeps early messages. */
  RESIDENT(" KiB", 48 << 10),
  DESCRIPTORS("", 8);

  private final String unit;
  private final long allowance;

  Gauge(String unit, long allowance) {
    this.unit = unit;
    this.allowance = allowance;
  }

  /** Lets go of garbage, on the heap and off it, and reads every gauge. */
  static long[] readAll() {
    System.gc();
    long heap = HEAP.read();
    trimMalloc();
    return Stream.of(values()).mapToLong(gauge -> gauge == HEAP ? heap : gauge.read()).toArray();
  }

  long read() {
    try {
      return switch (this) {
        case HEAP -> (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory()) >> 10;
        case NATIVE -> sum("status", "RssAnon:");
        case RESIDENT -> sum("smaps", "Pss:");
        case DESCRIPTORS -> {
          try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
            yield open.count();
          }
        }
      };
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  boolean allows(long growth) {
    return growth <= allowance;
  }

  String describe(long amount) {
    return name().toLowerCase(Locale.ROOT) + " " + amount + unit;
  }

  String describeGrowth(long growth) {
    return describe(growth) + " (" + allowance + " allowed)";
  }

  /** Leaves out the Z collector's heap, which is mapped up to three times and counts for each. */
  private static long sum(String file, String field) throws IOException {
    long kib = 0;
    boolean inHeap = false;
    for (String line : Files.readAllLines(Path.of("/proc/self", file))) {
      if (line.startsWith(field)) {
        kib += inHeap ? 0 : Long.parseLong(line.substring(field.length()).replace("kB", "").trim());
        inHeap = false;
      } else if (line.contains("memfd:java_heap")) {
        inHeap = true;
      }
    }
    return kib;
  }

  /** Makes malloc return its free pages, which the JIT compiler leaves by the tens of MiB. */
  static void trimMalloc() {
    try {
      ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
      ManagementFactory.getPlatformMBeanServer()
          .invoke(commands, "systemTrimNativeHeap", null, null);
    } catch (JMException e) {
      throw new IllegalStateException("this JVM lacks System.trim_native_heap; update it", e);
    }
  }
}
