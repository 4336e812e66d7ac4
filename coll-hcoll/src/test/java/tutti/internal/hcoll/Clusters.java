package tutti.internal.hcoll;

import java.util.Random;
import tutti.internal.hcoll.sim.Cluster;
import tutti.internal.topology.Topology;

/** Seeded placements of every kind that a launcher can make. */
final class Clusters {
  private Clusters() {}

  /** Returns a placement of three or more ranks that do not form one group. */
  static Cluster random(int size, Random random) {
    while (true) {
      int[] hosts = hosts(size, random);
      int radix = 2 + random.nextInt(random.nextBoolean() ? 3 : 15);
      Cluster cluster = new Cluster(hosts, domains(hosts, random), radix, 1 + random.nextInt(4));
      if (!cluster.viewOf(0).isFlat()) {
        return cluster;
      }
    }
  }

  private static int[] hosts(int size, Random random) {
    int count = 1 + random.nextInt(random.nextBoolean() ? 4 : size - 1);
    int style = random.nextInt(4);
    int[] hosts = new int[size];
    for (int rank = 0; rank < size; rank++) {
      hosts[rank] =
          switch (style) {
            case 0 -> rank * count / size;
            case 1 -> rank % count;
            case 2 -> random.nextInt(count);
            // One crowded host, and others with a rank or two.
            default -> random.nextInt(4) == 0 ? random.nextInt(count) : 0;
          };
    }
    return hosts;
  }

  private static int[] domains(int[] hosts, Random random) {
    int style = random.nextInt(5);
    int[] domains = new int[hosts.length];
    for (int rank = 0; rank < hosts.length; rank++) {
      int place = 0;
      int crowd = 0;
      for (int other = 0; other < hosts.length; other++) {
        place += hosts[other] == hosts[rank] && other < rank ? 1 : 0;
        crowd += hosts[other] == hosts[rank] ? 1 : 0;
      }
      domains[rank] =
          switch (style) {
            case 0 -> Topology.ANYWHERE;
            case 1 -> 2 * place / crowd;
            case 2 -> place % 2;
            case 3 -> random.nextInt(4) == 0 ? Topology.ANYWHERE : random.nextInt(2);
            default -> random.nextInt(8);
          };
    }
    return domains;
  }
}
