package programs;

import mpi.MPI;
import mpi.MPIException;

/**
 * Rank 0 hands out an array by scatterv, each rank works on its part, and gatherv brings the
 * results back. Odd ranks get one element more.
 */
final class ScatterGather extends Program {
  private final int[] counts = new int[ranks];
  private final int[] offsets = new int[ranks];
  private final double[] data = data(rank == 0 ? ranks * count + ranks / 2 : 0);
  private final double[] input = new double[data.length];
  private final double[] output = new double[data.length];
  private final double[] totals = new double[data.length];
  private final double[] part = new double[count + rank % 2];
  private final double[] result = new double[part.length];

  ScatterGather(int count) throws MPIException {
    super(count);
    for (int owner = 0; owner < ranks; owner++) {
      counts[owner] = count + owner % 2;
      offsets[owner] = owner * count + owner / 2;
    }
  }

  @Override
  void step(int shift) throws MPIException {
    write(input, data, shift);
    world.scatterv(input, counts, offsets, MPI.DOUBLE, part, part.length, MPI.DOUBLE, 0);
    write(result, part, rank + 1);
    world.gatherv(result, result.length, MPI.DOUBLE, output, counts, offsets, MPI.DOUBLE, 0);
    add(totals, output);
  }

  @Override
  void check() {
    for (int owner = 0; rank == 0 && owner < ranks; owner++) {
      for (int i = offsets[owner]; i < offsets[owner] + counts[owner]; i++) {
        expect(totals[i], value(0, i) + owner + 1, 1);
      }
    }
  }
}
