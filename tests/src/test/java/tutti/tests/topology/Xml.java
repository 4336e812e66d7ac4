package tutti.tests.topology;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tutti.internal.topology.Machine;

/** Writes hwloc's XML for hosts that the tests do not have. */
final class Xml {
  private static final String PCI =
      "<object type=\"PCIDev\" pci_busid=\"%s\" pci_type=\"%s [%s:0001] [0000:0000] 00\">%s</object>\n";
  private static final String SETS =
      "cpuset=\"%1$s\" complete_cpuset=\"%1$s\" nodeset=\"%2$s\" complete_nodeset=\"%2$s\"";

  private Xml() {}

  /**
   * Two packages of four cores, each with four switches: a GPU and a four-plane adapter on each.
   */
  static String eightGpus() {
    return host(4, switches(0, 4), switches(4, 8));
  }

  /** GPU n is at bus 0x10 + n, and its planes are mlx5_4n and the next three. */
  static String switches(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(n -> bridge(gpu(0x10 + n), bridge(planes(n))))
        .collect(Collectors.joining());
  }

  private static String planes(int adapter) {
    return IntStream.range(0, 4)
        .mapToObj(p -> nic("0001:%02x:00.%d".formatted(adapter, p), "mlx5_" + (4 * adapter + p)))
        .collect(Collectors.joining());
  }

  static String address(int bus) {
    return "0000:%02x:00.0".formatted(bus);
  }

  static String gpu(int bus) {
    return PCI.formatted(address(bus), "0302", "10de", "");
  }

  static String console(int bus) {
    return PCI.formatted(address(bus), "0300", "1a03", "");
  }

  /** An RDMA device if its name starts with mlx, and otherwise an interface. */
  static String nic(String address, String name) {
    String device = "<object type=\"OSDev\" name=\"%s\" osdev_type=\"%d\"/>";
    return PCI.formatted(
        address, "0200", "15b3", device.formatted(name, name.startsWith("mlx") ? 3 : 2));
  }

  static String bridge(String... below) {
    return "<object type=\"Bridge\" bridge_type=\"1-1\" depth=\"1\" bridge_pci=\"0000:[00-ff]\""
        + " pci_busid=\"0000:00:01.0\" pci_type=\"0604 [1000:0001] [0000:0000] 00\">\n"
        + String.join("", below)
        + "</object>\n";
  }

  /** A host with a package and NUMA node for each bus. */
  static String host(int cores, String... buses) {
    StringBuilder packages = new StringBuilder();
    for (int p = 0; p < buses.length; p++) {
      StringBuilder inside = new StringBuilder(object("NUMANode", p, p * cores, cores, 1 << p, ""));
      for (int cpu = p * cores; cpu < (p + 1) * cores; cpu++) {
        inside.append(object("Core", cpu, cpu, 1, 1 << p, object("PU", cpu, cpu, 1, 1 << p, "")));
      }
      packages.append(object("Package", p, p * cores, cores, 1 << p, inside + buses[p]));
    }
    int nodes = (1 << buses.length) - 1;
    return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<topology version=\"2.0\">\n"
        + object("Machine", 0, 0, cores * buses.length, nodes, packages.toString())
        + "</topology>\n";
  }

  private static String object(String type, int index, int cpu, int cpus, int nodes, String below) {
    BigInteger mask = BigInteger.ONE.shiftLeft(cpus).subtract(BigInteger.ONE).shiftLeft(cpu);
    String sets = SETS.formatted("0x" + mask.toString(16), "0x" + Integer.toHexString(nodes));
    return "<object type=\"%s\" os_index=\"%d\" %s>\n%s</object>\n"
        .formatted(type, index, sets, below);
  }

  static String file(String xml) {
    try {
      Path file = Files.writeString(Files.createTempFile("tutti-topology", ".xml"), xml);
      file.toFile().deleteOnExit();
      return file.toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Machine machine(String xml) {
    return Machine.load(file(xml));
  }
}
