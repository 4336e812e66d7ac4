package tutti.tests.behaviour;

import static tutti.tests.behaviour.Ints.assertInts;
import static tutti.tests.behaviour.Refusals.assertError;
import static tutti.tests.behaviour.World.PEER;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.WORLD;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.List;
import mpi.MPI;
import tutti.tests.launch.Case;

/** Buffers over an arena's memory, by reflection since JDK 17 has no arenas. Two ranks. */
final class ForeignMemory {
  private ForeignMemory() {}

  @Case
  static void servesUntilItsArenaCloses() throws Exception {
    Class<?> arenas = Class.forName("java.lang.foreign.Arena");
    Class<?> segments = Class.forName("java.lang.foreign.MemorySegment");
    List<Buffer> views;
    try (AutoCloseable arena = (AutoCloseable) arenas.getMethod("ofConfined").invoke(null)) {
      Object segment = arenas.getMethod("allocate", long.class).invoke(arena, 8L);
      ByteBuffer bytes = (ByteBuffer) segments.getMethod("asByteBuffer").invoke(segment);
      IntBuffer ints = bytes.order(ByteOrder.nativeOrder()).asIntBuffer().put(0, RANK + 1);
      WORLD.allReduce(ints, 2, MPI.INT, MPI.SUM);
      assertInts(ints, 3, 0);
      views =
          List.of(
              bytes,
              bytes.duplicate().limit(0),
              ints,
              bytes.asCharBuffer(),
              bytes.asShortBuffer(),
              bytes.asLongBuffer(),
              bytes.asFloatBuffer(),
              bytes.asDoubleBuffer());
    }
    for (Buffer view : views) {
      assertError(MPI.ERR_BUFFER, "send", () -> WORLD.send(view, 2, MPI.INT, PEER, 0), "closed");
      assertError(MPI.ERR_BUFFER, "iRecv", () -> WORLD.iRecv(view, 2, MPI.INT, PEER, 0), "closed");
    }
  }
}
