package examples;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Locale;
import mpi.CartComm;
import mpi.CartParms;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;

/**
 * Lets heat spread over a cold plate whose top edge is held at 100 degrees. Each rank has a tile of
 * the plate, framed by a halo: copies of the cells next to it.
 *
 * <p>{@code Heat STEPS FILE} runs up to step STEPS and leaves a checkpoint in FILE. If that exists
 * it carries on from there, on any number of ranks: the file holds the step and then the whole
 * plate, row by row, and says nothing of tiles.
 */
public final class Heat {
  private static final int ROWS = 250;
  private static final int COLUMNS = 190;
  private static final int STEPS_PER_CHECKPOINT = 1000;

  private final CartComm grid;
  private final int rows;
  private final int columns;

  /** The length of a row with its halo. */
  private final int width;

  /** How many cells of the plate come before the tile's first. */
  private final int corner;

  private final Datatype column;
  private final Datatype tileInMemory;
  private final Datatype tileInFile;

  // For the neighbours above, below, left and right: what goes to each, and where theirs lands.
  private final int[] rowCounts;
  private final int[] columnCounts = {0, 0, 1, 1};
  private final int[] edges;
  private final int[] halos;

  private double[] cells;
  private double[] next;
  private long step;

  private Heat(CartComm grid) throws MPIException {
    this.grid = grid;
    CartParms place = grid.getTopo();
    int top = ROWS * place.getCoord(0) / place.getDim(0);
    int left = COLUMNS * place.getCoord(1) / place.getDim(1);
    rows = ROWS * (place.getCoord(0) + 1) / place.getDim(0) - top;
    columns = COLUMNS * (place.getCoord(1) + 1) / place.getDim(1) - left;
    width = columns + 2;
    corner = top * COLUMNS + left;

    // With the extent of one cell, a column can start at any cell.
    Datatype strided = Datatype.createVector(rows, 1, width, MPI.DOUBLE);
    column = committed(Datatype.createResized(strided, 0, Double.BYTES));
    tileInMemory = committed(Datatype.createVector(rows, columns, width, MPI.DOUBLE));
    tileInFile = committed(Datatype.createVector(rows, columns, COLUMNS, MPI.DOUBLE));
    rowCounts = new int[] {columns, columns, 0, 0};
    edges = new int[] {at(0, 0), at(rows - 1, 0), at(0, 0), at(0, columns - 1)};
    halos = new int[] {at(-1, 0), at(rows, 0), at(0, -1), at(0, columns)};

    // No neighbour writes to a halo beyond the plate, so that holds the boundary's temperature.
    cells = new double[(rows + 2) * width];
    if (top == 0) {
      Arrays.fill(cells, 0, width, 100);
    }
    next = cells.clone();
  }

  public static void main(String[] args) throws MPIException, IOException {
    MPI.Init(args);
    long steps = args.length > 0 ? Long.parseLong(args[0]) : 2000;
    Path checkpoint = Path.of(args.length > 1 ? args[1] : "heat.checkpoint");

    int[] dims = new int[2];
    CartComm.createDims(MPI.COMM_WORLD.getSize(), dims);
    if (dims[0] > ROWS || dims[1] > COLUMNS) {
      throw new IllegalArgumentException("the plate is too small for " + Arrays.toString(dims));
    }
    CartComm grid = MPI.COMM_WORLD.createCart(dims, new boolean[2], true);
    Heat plate = new Heat(grid);

    boolean[] resumes = {grid.getRank() == 0 && Files.exists(checkpoint)};
    grid.bcast(resumes, 1, MPI.BOOLEAN, 0);
    if (resumes[0]) {
      plate.load(checkpoint);
    }
    long first = plate.step;
    while (plate.step < steps) {
      plate.advance();
      if (plate.step == steps || plate.step % STEPS_PER_CHECKPOINT == 0) {
        plate.save(checkpoint);
      }
    }

    double mean = plate.mean();
    if (grid.getRank() == 0) {
      System.out.printf(
          Locale.ROOT,
          "steps %d to %d on %d x %d ranks, mean %.6f%n",
          first,
          plate.step,
          dims[0],
          dims[1],
          mean);
    }
    MPI.Finalize();
  }

  private void advance() throws MPIException {
    grid.neighborAllToAllv(
        cells, rowCounts, edges, MPI.DOUBLE, cells, rowCounts, halos, MPI.DOUBLE);
    grid.neighborAllToAllv(cells, columnCounts, edges, column, cells, columnCounts, halos, column);
    for (int row = 0; row < rows; row++) {
      for (int i = at(row, 0); i < at(row, columns); i++) {
        double around = cells[i - width] + cells[i + width] + cells[i - 1] + cells[i + 1];
        next[i] = 0.2 * (cells[i] + around);
      }
    }
    double[] old = cells;
    cells = next;
    next = old;
    step++;
  }

  /** Writes a new file and then renames it, so a job that dies leaves the last checkpoint whole. */
  private void save(Path checkpoint) throws MPIException, IOException {
    Path draft = Path.of(checkpoint + ".new");
    File file = new File(grid, draft.toString(), MPI.MODE_CREATE | MPI.MODE_WRONLY);
    if (grid.getRank() == 0) {
      file.writeAt(0, new long[] {step}, 1, MPI.LONG);
    }
    viewTile(file);
    file.writeAll(MPI.slice(cells, at(0, 0)), 1, tileInMemory);
    file.close();
    grid.barrier();
    if (grid.getRank() == 0) {
      Files.move(draft, checkpoint, StandardCopyOption.ATOMIC_MOVE);
    }
    grid.barrier();
  }

  private void load(Path checkpoint) throws MPIException, IOException {
    File file = new File(grid, checkpoint.toString(), MPI.MODE_RDONLY);
    if (file.getSize() != Long.BYTES + (long) ROWS * COLUMNS * Double.BYTES) {
      throw new IOException(checkpoint + " is not a checkpoint of this plate");
    }
    long[] header = {0};
    file.readAtAll(0, header, 1, MPI.LONG);
    step = header[0];
    viewTile(file);
    file.readAll(MPI.slice(cells, at(0, 0)), 1, tileInMemory);
    file.close();
  }

  /** Makes the file look to this rank as if it held nothing but its tile. */
  private void viewTile(File file) throws MPIException {
    file.setView(Long.BYTES + (long) corner * Double.BYTES, MPI.DOUBLE, tileInFile, "native");
  }

  private double mean() throws MPIException {
    double[] sum = {0};
    for (int row = 0; row < rows; row++) {
      sum[0] += Arrays.stream(cells, at(row, 0), at(row, columns)).sum();
    }
    grid.allReduce(sum, 1, MPI.DOUBLE, MPI.SUM);
    return sum[0] / (ROWS * COLUMNS);
  }

  /** Returns the index of a cell of the tile. Row or column -1 is in the halo. */
  private int at(int row, int col) {
    return (row + 1) * width + col + 1;
  }

  private static Datatype committed(Datatype type) throws MPIException {
    type.commit();
    return type;
  }
}
