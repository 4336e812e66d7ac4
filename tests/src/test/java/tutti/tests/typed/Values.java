package tutti.tests.typed;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertTrue;
import static tutti.Reduction.AND;
import static tutti.Reduction.AVG;
import static tutti.Reduction.MAX;
import static tutti.Reduction.MIN;
import static tutti.Reduction.OR;
import static tutti.Reduction.PRODUCT;
import static tutti.Reduction.SUM;
import static tutti.tests.typed.World.assertFails;
import static tutti.tests.typed.World.assertRows;
import static tutti.tests.typed.World.doubles;
import static tutti.tests.typed.World.next;
import static tutti.tests.typed.World.rank;
import static tutti.tests.typed.World.size;
import static tutti.tests.typed.World.world;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import tutti.Channel;
import tutti.Communicator;
import tutti.Half;
import tutti.MpiException;
import tutti.Slice;
import tutti.tests.launch.Case;
import tutti.tests.launch.Unchecked;

/** Collectives on scalars, arrays and memory. */
final class Values {
  private Values() {}

  private static int sumOfRanks(int end) {
    return end * (end - 1) / 2;
  }

  @Case
  static void scalars() {
    assertEquals(world.allReduce(rank + 0.5, SUM), sumOfRanks(size) + 0.5 * size);
    assertEquals(world.allReduce((float) rank, MAX), size - 1f);
    assertEquals(world.allReduce(2L << 40, MIN), 2L << 40);
    assertEquals(world.allReduce(2, PRODUCT), 1 << size);
    assertEquals(world.allReduce(1 << rank, OR), (1 << size) - 1);
    assertEquals(world.allReduce(rank == 0, AND), size == 1);
    assertEquals((int) world.reduce(rank, SUM, size - 1), rank == size - 1 ? sumOfRanks(size) : 0);
    assertEquals((long) world.scan((long) rank, SUM), sumOfRanks(rank + 1));
    assertEquals((int) world.exclusiveScan(rank, SUM), sumOfRanks(rank));
    assertEquals((double) world.exclusiveScan(1.0, MIN), rank == 0 ? Double.POSITIVE_INFINITY : 1);
    assertEquals((char) world.broadcast((char) ('a' + rank), size - 1), (char) ('a' + size - 1));
    assertEquals(world.allGather((double) rank), doubles(0, size));
    assertEquals(world.gather(rank, 0), IntStream.range(0, rank == 0 ? size : 0).toArray());
    assertTrue(world.allGather(rank == 0)[0]);
  }

  @Case
  static void averages() {
    assertEquals(world.allReduce((double) rank, AVG), (size - 1) / 2.0);
    assertEquals((float) world.scan((float) rank, AVG), rank / 2f);
    assertEquals((double) world.exclusiveScan(rank + 1.0, AVG), rank == 0 ? 0 : (rank + 1) / 2.0);
    assertFails(MpiException.class, "AVG cannot reduce INT", () -> world.allReduce(rank, AVG));
  }

  @Case
  static void halvesInEveryKindOfMemory() {
    float mean = (size - 1) / 2f;
    for (Half format : Half.values()) {
      short[] own = format.fromFloats(new float[] {rank, 7, -rank});
      short[] result = new short[3];
      world.allReduceInto(Slice.of(own, format), Slice.of(result, format), MIN);
      assertEquals(format.toFloats(result), new float[] {0, 7, 1 - size});

      ByteBuffer bytes = MPI.newByteBuffer(6);
      bytes.asShortBuffer().put(own);
      world.allReduceInPlace(Slice.of(bytes.position(2), format), SUM);
      assertEquals(bytes.getShort(0), own[0]);
      assertEquals(format.toFloat(bytes.getShort(2)), 7f * size);

      short[] wrapped = own.clone();
      world.allReduceInPlaceAsync(Slice.of(ShortBuffer.wrap(wrapped, 2, 1), format), AVG).join();
      assertEquals(format.toFloats(wrapped), new float[] {rank, 7, 0 - mean});

      world.allReduceInPlace(Slice.of(Slice.strided(own, 0, 2, 2), format), AVG);
      assertEquals(format.toFloats(own), new float[] {mean, 7, 0 - mean});
    }
  }

  @Case
  static void otherMemoryHoldsNoHalves() {
    Class<IllegalArgumentException> unfit = IllegalArgumentException.class;
    assertFails(unfit, "holds 2 x float", () -> Slice.of(new float[2], Half.FLOAT16));
    assertFails(unfit, "holds 3 x byte", () -> Slice.of(MPI.newByteBuffer(3), Half.FLOAT16));
    assertFails(unfit, "byte order", () -> Slice.of(ByteBuffer.allocateDirect(2), Half.FLOAT16));
    Slice halves = Slice.of(new short[1], Half.BFLOAT16);
    assertFails(unfit, "1 x bfloat16", () -> world.allReduceInto(halves, new short[1], SUM));
  }

  @Case
  static void reductionsKeepTheirArgumentAndItsShape() {
    int[] own = {1, rank};
    assertEquals(world.allReduce(own, SUM), new int[] {size, sumOfRanks(size)});
    assertEquals(world.reduce(own, MAX, 0), rank == 0 ? new int[] {1, size - 1} : new int[0]);
    assertEquals(own, new int[] {1, rank});
    long[][] ragged = {{1}, {}, {2, rank}};
    assertRows(
        world.allReduce(ragged, SUM), new long[][] {{size}, {}, {2L * size, sumOfRanks(size)}});
    world.scanInPlace(ragged, SUM);
    assertRows(ragged, new long[][] {{rank + 1}, {}, {2L * rank + 2, sumOfRanks(rank + 1)}});
    double[] part = world.reduceScatter(doubles(0, 2 * size + 1), MAX);
    assertEquals(part, rank == 0 ? doubles(0, 3) : doubles(2 * rank + 1, 2 * rank + 3));
  }

  @Case
  static void lengthsMayDiffer() {
    for (int scale : new int[] {1, 20_000}) {
      double[] own = doubles(scale * sumOfRanks(rank), scale * sumOfRanks(rank + 1));
      double[] all = doubles(0, scale * sumOfRanks(size));
      assertEquals(world.allGather(own), all);
      assertEquals(world.gather(own, next(0)), rank == next(0) ? all : new double[0]);
      int[] counts = IntStream.range(0, size).map(each -> each * scale).toArray();
      assertEquals(world.scatter(rank == 0 ? all : null, rank == 0 ? counts : null, 0), own);
      assertEquals(world.broadcast(rank == 0 ? all : null, 0), all);
    }
    assertEquals(
        world.scatter(doubles(0, size + 1), 0),
        rank == 0 ? doubles(0, 2) : doubles(rank + 1, rank + 2));
    double[][] parts = new double[size][];
    Arrays.setAll(parts, to -> doubles(rank, rank + to));
    double[][] expected = new double[size][];
    Arrays.setAll(expected, from -> doubles(from, from + rank));
    assertRows(world.allToAll(parts), expected);
    assertEquals(
        world.allToAll(IntStream.range(0, size).map(to -> 10 * rank + to).toArray()),
        IntStream.range(0, size).map(from -> 10 * from + rank).toArray());
  }

  private static int next(int of) {
    return (of + 1) % size;
  }

  @Case
  static void rowsAreDealtAndJoined() {
    double[][] matrix = new double[2 * size + 1][];
    Arrays.setAll(matrix, row -> doubles(0, row));
    double[][] own = world.scatter(rank == 0 ? matrix : null, 0);
    assertEquals(own.length, rank == 0 ? 3 : 2);
    assertRows(world.allGather(own), matrix);
    assertRows(world.gather(own, 0), rank == 0 ? matrix : new double[0][]);
    assertRows(world.broadcast(rank == 0 ? matrix : null, 0), matrix);
  }

  @Case
  static void aShortMessageFillsOnlyTheStartOfAStridedSlice() {
    short[] from = {0, 1, 2, 3, 4, 5};
    short[] into = {-1, -1, -1, -1, -1, -1, -1};
    Slice sent = Slice.strided(from, 1, 2, 3);
    assertEquals(world.sendReceiveInto(sent, rank, Slice.strided(into, 2, 3, 2), rank), 2);
    assertEquals(into, new short[] {-1, -1, 1, -1, 4, -1, -1});
  }

  @Case
  static void memoryOfEveryKindIsFilledAndNothingBesideIt() {
    double[] flat = {-1, 1, 2, -1};
    world.allReduceInPlace(Slice.of(flat, 1, 2), SUM);
    assertEquals(flat, new double[] {-1, size, 2 * size, -1});
    world.allReduceInto(new double[] {1, 2}, Slice.strided(flat, 0, 2, 3), MAX);
    assertEquals(flat, new double[] {1, size, 2 * size, 2});
    int[][] rows = {{rank, 7}, {rank, 8}};
    world.broadcastInPlace(Slice.column(rows, 0), size - 1);
    assertRows(rows, new int[][] {{size - 1, 7}, {size - 1, 8}});
    boolean[] flags = {false, rank == 0, false};
    world.allReduceInPlace(Slice.of(flags, 1, 1), OR);
    assertEquals(flags, new boolean[] {false, true, false});

    DoubleBuffer direct = MPI.newDoubleBuffer(size + 2).position(1).limit(size + 1);
    world.allGatherInto(rank + 1.0, direct);
    assertEquals(List.of(direct.position(), direct.limit()), List.of(1, size + 1));
    double[] seen = new double[size + 2];
    direct.clear().get(seen);
    assertEquals(seen, Arrays.copyOf(doubles(0, size + 1), size + 2));

    double[] one = new double[1];
    double[] all = new double[size];
    world.scatterInto(rank == 0 ? doubles(0, size) : null, one, 0);
    world.gatherInto(one, rank == 0 ? all : null, 0);
    assertEquals(all, rank == 0 ? doubles(0, size) : new double[size]);
    world.allToAllInto(doubles(0, size), all);
    assertEquals(Arrays.stream(all).sum(), (double) rank * size);
    world.reduceScatterInto(doubles(0, size), one, SUM);
    assertEquals(one[0], (double) rank * size);
    world.reduceInto(2.0, rank == 0 ? one : null, SUM, 0);
    world.reduceInPlace(one, MAX, 0);
    assertEquals(one[0], rank == 0 ? Math.max(2, size - 1.0) * size : (double) rank * size);
  }

  @Case
  @Unchecked("it errs on purpose")
  static void anUnfitArgumentFailsEveryRankAndLeavesTheCommunicatorUsable() {
    Class<? extends RuntimeException> atRoot =
        rank == 0 ? IllegalArgumentException.class : MpiException.class;
    assertFails(
        atRoot,
        rank == 0 ? "takes their class" : "rank 0 is unfit",
        () -> world.broadcast("text", 0));
    assertFails(
        atRoot,
        rank == 0 ? "add up to its length, 3" : "unfit",
        () -> world.scatter(new int[3], new int[size], 0));
    assertFails(
        atRoot,
        rank == 0 ? "is null" : "unfit",
        () -> world.allGather(rank == 0 ? null : new int[1]));
    assertFails(MpiException.class, "the root is -1", () -> world.gather(new int[1], -1));
    assertFails(
        IllegalArgumentException.class,
        "holds 2 x int",
        () -> world.allReduceInto(new double[2], new int[2], SUM));
    assertFails(
        IllegalArgumentException.class,
        "Into or InPlace",
        () -> world.allReduce(MPI.newIntBuffer(1), SUM));
    assertEquals(
        assertFails(
                MpiException.class, "allReduce on rank " + rank, () -> world.allReduce(1.0, AND))
            .errorClass(),
        MPI.ERR_OP);
    if (size > 1) {
      assertFails(
          MpiException.class,
          "the same type",
          () -> world.allGather(rank == 0 ? new float[1] : new int[1]));
    }
    assertEquals(world.allReduce(1, SUM), size);
  }

  @Case
  static void communicatorsConvertAndClose() throws Exception {
    assertSame(world.toMpi(), MPI.COMM_WORLD);
    Intracomm theirs;
    try (Communicator half = world.split(rank % 2, -rank)) {
      assertEquals(half.allGather(rank)[half.size() - 1], rank % 2);
      theirs = half.toMpi();
      assertSame(Communicator.of(theirs), half);
      half.channel(String.class);
    }
    assertTrue(theirs.isNull());
    Intracomm dup = MPI.COMM_WORLD.dup();
    Communicator typed = Communicator.of(dup);
    Channel<String> channel = typed.channel(String.class);
    dup.free();
    assertEquals(typed.toString(), "Communicator[rank " + rank + " of " + size + ", closed]");
    assertFails(MpiException.class, "closed", typed::barrier);
    assertFails(MpiException.class, "closed", () -> channel.send("late", 0));
    typed.close();
    world.close();
    try (Communicator host = world.splitByHost()) {
      assertTrue(host.size() <= world.allReduce(1, SUM));
    }
  }
}
