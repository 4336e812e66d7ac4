package report;

import java.util.List;

/** An operation on blocks of one size. */
record Cell(String operation, long bytes) {
  private static final List<String> UNITS = List.of(" B", " KiB", " MiB", " GiB");

  boolean isCollective() {
    return !operation.equals("pingpong");
  }

  /** Returns the size exactly, and nothing for a barrier's. */
  String size() {
    if (bytes > 1024 && Long.bitCount(bytes - 8) == 1) {
      return new Cell(operation, bytes - 8).size() + " + 8";
    }
    int power = Math.min(Long.numberOfTrailingZeros(bytes) / 10, UNITS.size() - 1);
    return bytes == 0 ? "" : (bytes >> (10 * power)) + UNITS.get(power);
  }

  @Override
  public String toString() {
    return (operation + " " + size()).strip();
  }
}
