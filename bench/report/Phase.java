package report;

import java.util.List;

/** The two timed parts of a whole program. Its rows are named like solver_warm and solver_whole. */
enum Phase {
  WARM("_warm", "warm"),
  WHOLE("_whole", "whole run");

  final String label;
  private final String suffix;

  Phase(String suffix, String label) {
    this.suffix = suffix;
    this.label = label;
  }

  /** Returns each program at each size, under its bare name. */
  static List<Cell> programs(Setting setting) {
    return setting.cells(WARM::includes).stream().map(WARM::program).toList();
  }

  boolean includes(Cell cell) {
    return cell.operation().endsWith(suffix);
  }

  /** Returns the cell that holds a program's times in this phase. */
  Cell cell(Cell program) {
    return new Cell(program.operation() + suffix, program.bytes());
  }

  /** Is the inverse of {@link #cell}. */
  Cell program(Cell cell) {
    String name = cell.operation();
    return new Cell(name.substring(0, name.length() - suffix.length()), cell.bytes());
  }
}
