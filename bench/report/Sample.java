package report;

import java.util.Locale;

/**
 * One row of samples.csv. A row of the operation "memory" holds no time, but bytes a rank.
 *
 * @param lineBefore the time of a cache-line transfer before the launch, or 0 if it has none
 * @param lineAfter the same after it
 */
record Sample(
    String setting,
    String contender,
    Role role,
    int round,
    Cell cell,
    double micros,
    double lineBefore,
    double lineAfter) {
  enum Role {
    TUTTI,
    PEER,
    /** The probe of the machine. */
    LIMIT
  }

  static Sample parse(String line) {
    String[] f = line.split(",", -1);
    return new Sample(
        f[0],
        f[1],
        Role.valueOf(f[2].toUpperCase(Locale.ROOT)),
        Integer.parseInt(f[3]),
        new Cell(f[4], Long.parseLong(f[5])),
        Double.parseDouble(f[7]),
        f.length > 8 ? Double.parseDouble(f[8]) : 0,
        f.length > 8 ? Double.parseDouble(f[9]) : 0);
  }

  boolean isMemory() {
    return cell.operation().equals("memory");
  }
}
