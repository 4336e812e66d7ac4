package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;
import static tutti.tests.behaviour.Ints.assertInts;
import static tutti.tests.behaviour.Ints.direct;
import static tutti.tests.behaviour.Ints.ramp;
import static tutti.tests.behaviour.Refusals.assertNotRunning;
import static tutti.tests.behaviour.World.LARGE;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.SIZE;
import static tutti.tests.behaviour.World.WORLD;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.List;
import mpi.Comm;
import mpi.Datatype;
import mpi.Info;
import mpi.MPI;
import mpi.Op;
import mpi.Prequest;
import mpi.Struct;
import org.testng.Assert.ThrowingRunnable;

/** A program that checks what works before {@code Init}, during the job and after its end. */
final class Lifetime {
  static final String DONE = "checked as one of ";

  private Lifetime() {}

  public static void main(String[] args) throws Exception {
    assertFalse(MPI.isInitialized() || MPI.isFinalized());
    checkCallsOutsideTheJob();
    checkNewBuffers();
    checkSlices();
    Op early = new Op(new Reductions.OnArrays(), true);
    Struct struct = new Structs.Open();
    assertEquals(struct.addInt(2) + struct.addLong(), 8);
    assertNotRunning(struct::getType);
    assertNotRunning(struct::getExtent);

    String[] returned = MPI.Init(args.length == 0 ? null : args);
    assertEquals(returned, args);
    assertTrue(returned != args);
    assertEquals(MPI.queryThread(), MPI.THREAD_SINGLE);
    assertTrue(MPI.isInitialized() && !MPI.isFinalized());
    assertNotRunning(() -> MPI.Init(args));
    assertNotRunning(() -> MPI.InitThread(args, MPI.THREAD_MULTIPLE));
    assertEquals(struct.getExtent(), 16);
    int[] ranks = {1};
    WORLD.allReduce(ranks, 1, MPI.INT, early);
    assertInts(ranks, SIZE);
    assertFalse(MPI.getProcessorName().isEmpty());
    double start = MPI.wtime();
    Thread.sleep(2);
    assertTrue(MPI.wtime() > start && MPI.wtick() > 0);
    MPI.pControl(1, null);
    Prequest neverFreed = WORLD.recvInit(ranks, 1, MPI.INT, RANK, 0);
    leaveSendsToFinalize();

    MPI.Finalize();
    assertTrue(MPI.isInitialized() && MPI.isFinalized());
    checkCallsOutsideTheJob();
    assertNotRunning(() -> MPI.Init(args));
    assertNotRunning(neverFreed::start);
    System.out.println(DONE + SIZE);
  }

  /** A buffered send and a freed request are delivered even if Finalize is the next call. */
  private static void leaveSendsToFinalize() throws Exception {
    if (RANK == 0) {
      MPI.attachBuffer(new byte[4 * LARGE + MPI.BSEND_OVERHEAD]);
      WORLD.bSend(ramp(LARGE, 0), LARGE, MPI.INT, SIZE - 1, 0);
      WORLD.iSend(ramp(LARGE, 1), LARGE, MPI.INT, SIZE - 1, 0).free();
    }
    if (RANK == SIZE - 1) {
      Thread.sleep(50);
      int[] to = new int[LARGE];
      for (int first = 0; first < 2; first++) {
        WORLD.recv(to, LARGE, MPI.INT, 0, 0);
        assertInts(to, ramp(LARGE, first));
      }
    }
  }

  private static void checkCallsOutsideTheJob() {
    List.<ThrowingRunnable>of(
            MPI::Finalize,
            MPI::wtime,
            MPI::getProcessorName,
            MPI::queryThread,
            MPI::detachBuffer,
            Info::new,
            Comm::createKeyval,
            MPI.INT::getSize,
            MPI.GROUP_EMPTY::getSize,
            MPI.REQUEST_NULL::waitFor,
            MPI.COMM_WORLD::getRank,
            MPI.COMM_WORLD::barrier,
            MPI.COMM_SELF::dup,
            () -> MPI.COMM_WORLD.send(new int[1], 1, MPI.INT, 0, 0),
            () -> MPI.COMM_WORLD.allReduce(new int[1], 1, MPI.INT, MPI.SUM),
            () -> Datatype.createContiguous(1, MPI.INT))
        .forEach(Refusals::assertNotRunning);
    assertEquals(MPI.getVersion().getVersion(), 3);
    assertEquals(MPI.getVersion().getSubVersion(), 1);
    assertTrue(MPI.getLibVersion().contains("Tutti"), MPI.getLibVersion());
  }

  private static void checkNewBuffers() throws ReflectiveOperationException {
    for (String element : List.of("Byte", "Char", "Short", "Int", "Long", "Float", "Double")) {
      Method factory = MPI.class.getMethod("new" + element + "Buffer", int.class);
      Class<?> type = factory.getReturnType();
      Buffer buffer = (Buffer) factory.invoke(null, 5);
      assertTrue(buffer.isDirect());
      assertEquals(type.getMethod("order").invoke(buffer), ByteOrder.nativeOrder());
      assertInts(new int[] {buffer.position(), buffer.limit(), buffer.capacity()}, 0, 5, 5);
      assertEquals(buffer, type.getMethod("allocate", int.class).invoke(null, 5), "zeroed");
      Exception e = expectThrows(InvocationTargetException.class, () -> factory.invoke(null, -1));
      assertEquals(e.getCause().getClass(), IllegalArgumentException.class);
    }
    assertThrows(IllegalArgumentException.class, () -> MPI.newIntBuffer((1 << 30) + 1));
  }

  private static void checkSlices() {
    IntBuffer source = direct(ramp(5, 0)).position(1).limit(2);
    IntBuffer tail = MPI.slice(source, 3);
    tail.put(0, 9);
    assertInts(tail, 9, 4);
    assertInts(new int[] {source.position(), source.limit(), source.get(3)}, 3, 5, 9);
    assertEquals(MPI.slice(source, 5).capacity(), 0);
    assertThrows(IllegalArgumentException.class, () -> MPI.slice(source, 6));

    long[] array = {1, 2, 3};
    LongBuffer rest = MPI.slice(array, 1).put(1, 7);
    assertFalse(rest.isDirect());
    assertEquals(rest.capacity(), 2);
    assertEquals(array[2], 7L);
    assertThrows(IndexOutOfBoundsException.class, () -> MPI.slice(array, 4));
    assertThrows(IndexOutOfBoundsException.class, () -> MPI.slice(array, -1));

    assertEquals(MPI.slice(new byte[4], 1).order(), ByteOrder.nativeOrder());
    for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
      assertEquals(
          MPI.slice(ByteBuffer.allocate(4).order(order), 1).order(), ByteOrder.nativeOrder());
    }
  }
}
