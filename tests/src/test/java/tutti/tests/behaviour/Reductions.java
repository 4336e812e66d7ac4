package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;
import static org.testng.Assert.fail;
import static tutti.tests.behaviour.Ints.GAP;
import static tutti.tests.behaviour.Ints.assertInts;
import static tutti.tests.behaviour.Ints.blank;
import static tutti.tests.behaviour.Ints.direct;
import static tutti.tests.behaviour.Ints.filled;
import static tutti.tests.behaviour.Ints.ramp;
import static tutti.tests.behaviour.Refusals.assertError;
import static tutti.tests.behaviour.World.LARGE;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.SIZE;
import static tutti.tests.behaviour.World.WORLD;
import static tutti.tests.behaviour.World.committed;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Request;
import mpi.UserFunction;
import tutti.tests.launch.Case;

/** What predefined and user operations compute, and what a user function is given. Three ranks. */
final class Reductions {
  private static final int RANK_SUM = SIZE * (SIZE - 1) / 2;

  private Reductions() {}

  /** Adds ints and ors booleans, and notes what it was given. */
  static final class OnArrays extends UserFunction {
    final Set<String> calls = Collections.synchronizedSet(new TreeSet<>());

    @Override
    public void call(Object in, Object inOut, int count, Datatype type) {
      calls.add(in.getClass().getSimpleName() + " " + Array.getLength(inOut) + " " + count);
      for (int i = 0; i < Array.getLength(in); i++) {
        if (in instanceof int[] ints) {
          ((int[]) inOut)[i] += ints[i];
        } else if (in instanceof boolean[] flags) {
          ((boolean[]) inOut)[i] |= flags[i];
        }
      }
    }
  }

  /** Tells whether a condition holds on some rank: not every rank need run a user function. */
  private static boolean anywhere(boolean condition) throws MPIException {
    boolean[] any = {condition};
    WORLD.allReduce(any, 1, MPI.BOOLEAN, MPI.LOR);
    return any[0];
  }

  private static void assertCalledWith(OnArrays function, String expected) throws MPIException {
    assertTrue(anywhere(function.calls.remove(expected)), expected + " among " + function.calls);
    assertEquals(function.calls, Set.of());
  }

  @Case
  static void bytesAndCharsAreUnsigned() throws Exception {
    byte[] bytes = {(byte) (RANK == 1 ? -1 : 1), 100};
    WORLD.allReduce(bytes, 1, MPI.BYTE, MPI.MAX);
    WORLD.allReduce(MPI.slice(bytes, 1), 1, MPI.BYTE, MPI.SUM);
    assertEquals(bytes, new byte[] {-1, (byte) (100 * SIZE)});
    char[] chars = {RANK == 1 ? (char) 0xffff : 'a'};
    WORLD.allReduce(chars, 1, MPI.CHAR, MPI.MIN);
    assertEquals(chars[0], 'a');
  }

  @Case
  static void booleansTakeLogicalAndBitwiseOperations() throws Exception {
    Op[] ops = {MPI.LAND, MPI.BAND, MPI.LOR, MPI.BOR, MPI.MAX, MPI.LXOR, MPI.BXOR};
    int[] truthTables = {0b1000, 0b1000, 0b1110, 0b1110, 0b1110, 0b0110, 0b0110};
    for (int i = 0; i < ops.length; i++) {
      byte[] result = {0, 1, 0, 1};
      Comm.reduceLocal(new boolean[] {false, false, true, true}, result, 4, MPI.BOOLEAN, ops[i]);
      assertEquals(result[0] + 2 * result[1] + 4 * result[2] + 8 * result[3], truthTables[i]);
    }
  }

  @Case
  static void shortSumsWrapInEveryLane() throws Exception {
    short[] values = new short[67];
    short[] expected = new short[67];
    Arrays.fill(values, (short) 30_000);
    Arrays.fill(expected, (short) (30_000 * SIZE));
    WORLD.allReduce(values, 67, MPI.SHORT, MPI.SUM);
    assertEquals(values, expected);
  }

  @Case
  static void complexValuesAreInterleaved() throws Exception {
    double[] doubles = {3, 4};
    float[] floats = {3, 4};
    Comm.reduceLocal(new double[] {1, 2}, doubles, 1, MPI.DOUBLE_COMPLEX, MPI.PROD);
    Comm.reduceLocal(new float[] {1, 2}, floats, 1, MPI.FLOAT_COMPLEX, MPI.PROD);
    assertEquals(doubles, new double[] {-5, 10});
    assertEquals(floats, new float[] {-5, 10});
  }

  @Case
  static void predefinedOperationsTakeDerivedTypesOfOnePrimitive() throws Exception {
    Datatype strided = committed(Datatype.createVector(2, 1, 2, MPI.INT));
    int[] values = filled(3, RANK);
    WORLD.allReduce(values, 1, strided, MPI.SUM);
    assertInts(values, RANK_SUM, RANK, RANK_SUM);
    int[] local = {1, 1, 1};
    Comm.reduceLocal(ramp(3, 1), local, 1, strided, MPI.SUM);
    assertInts(local, 2, 1, 4);
    Datatype[] members = {MPI.INT, MPI.FLOAT};
    Datatype mixed = committed(Datatype.createStruct(new int[] {1, 1}, new int[] {0, 4}, members));
    assertError(MPI.ERR_OP, "allReduce", () -> WORLD.allReduce(values, 1, mixed, MPI.SUM), "SUM");
  }

  @Case
  static void bufferOverloadComesFirstAndSeesTheWholeCount() throws Exception {
    Datatype padded = committed(Datatype.createResized(MPI.INT, 0, 8));
    for (int items : new int[] {3, LARGE}) {
      for (Ints kind : Ints.values()) {
        AtomicBoolean called = new AtomicBoolean();
        UserFunction function =
            new UserFunction() {
              @Override
              public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) {
                called.set(true);
                assertSame(type, padded);
                assertEquals(count, items);
                for (ByteBuffer operand : List.of(in, inOut)) {
                  assertTrue(operand.isDirect());
                  assertEquals(operand.order(), ByteOrder.nativeOrder());
                  assertInts(new int[] {operand.position(), operand.capacity()}, 0, 8 * items);
                }
                for (int at = 0; in.hasRemaining(); at += 8) {
                  inOut.putInt(at, inOut.getInt(at) + in.getInt());
                  in.position(at + 8);
                }
              }
            };
        Object to = kind.of(blank(2 * items));
        WORLD.allReduce(
            kind.of(filled(2 * items, RANK)), to, items, padded, new Op(function, true));
        assertInts(
            to, IntStream.range(0, 2 * items).map(i -> i % 2 == 0 ? RANK_SUM : GAP).toArray());
        assertTrue(anywhere(called.get()));
      }
    }
  }

  @Case
  static void arrayOverloadGetsBaseElementsChosenPerCall() throws Exception {
    OnArrays function = new OnArrays();
    Op op = new Op(function, true);
    IntBuffer ints = direct(filled(6, RANK));
    WORLD.allReduce(ints, 2, committed(Datatype.createContiguous(3, MPI.INT)), op);
    assertInts(ints, filled(6, RANK_SUM));
    assertCalledWith(function, "int[] 6 2");
    boolean[] flags = {false, RANK == 1};
    WORLD.allReduce(flags, 2, MPI.BOOLEAN, op);
    assertEquals(flags, new boolean[] {false, true});
    assertCalledWith(function, "boolean[] 2 2");
    WORLD.allReduce(new byte[32], 2, MPI.DOUBLE_INT, op);
    assertCalledWith(function, "byte[] 32 2");
    WORLD.allReduce(new double[4], 2, MPI.DOUBLE_COMPLEX, op);
    assertCalledWith(function, "double[] 4 2");
    WORLD.reduce(new byte[4 * LARGE], 4 * LARGE, MPI.BYTE, op, 1);
    assertCalledWith(function, "byte[] " + 4 * LARGE + " " + 4 * LARGE);
  }

  @Case
  static void booleansSkipTheBufferOverload() throws Exception {
    UserFunction function =
        new UserFunction() {
          @Override
          public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) {
            fail("BOOLEAN reached the buffer overload");
          }

          @Override
          public void call(Object in, Object inOut, int count, Datatype type) {
            ((boolean[]) inOut)[0] = ((boolean[]) in)[0];
          }
        };
    boolean[] flag = {RANK == 0};
    WORLD.allReduce(flag, 1, MPI.BOOLEAN, new Op(function, false));
    assertTrue(flag[0]);
  }

  @Case
  static void oneOperationServesEveryReduction() throws Exception {
    Op op = new Op(new OnArrays(), false);
    int[] ones = filled(SIZE, 1);
    int[] to = blank(7);
    Request pending = WORLD.iAllReduce(direct(1), MPI.slice(to, 0), 1, MPI.INT, op);
    System.gc();
    WORLD.reduce(ones, MPI.slice(to, 1), 1, MPI.INT, op, 0);
    WORLD.scan(ones, MPI.slice(to, 2), 1, MPI.INT, op);
    WORLD.exScan(ones, MPI.slice(to, 3), 1, MPI.INT, op);
    WORLD.reduceScatter(ones, MPI.slice(to, 4), ones, MPI.INT, op);
    WORLD.reduceScatterBlock(ones, MPI.slice(to, 5), 1, MPI.INT, op);
    Comm.reduceLocal(ones, MPI.slice(to, 6), 1, MPI.INT, op);
    pending.waitFor();
    assertInts(
        to, SIZE, RANK == 0 ? SIZE : GAP, RANK + 1, RANK == 0 ? GAP : RANK, SIZE, SIZE, GAP + 1);
  }

  @Case
  static void exceptionsOfAUserFunctionArriveUnwrapped() throws Exception {
    RuntimeException mine = new IllegalStateException("from the function");
    Op throwing =
        new Op(
            new UserFunction() {
              @Override
              public void call(Object in, Object inOut, int count, Datatype type) {
                throw mine;
              }
            },
            true);
    Op empty = new Op(new UserFunction() {}, true);
    int[] one = {1};
    assertThrows(
        UnsupportedOperationException.class,
        () -> Comm.reduceLocal(new int[1], one, 1, MPI.INT, empty));
    // Of two ranks only the root has anything to combine, so the other is not left waiting.
    Intracomm pair = WORLD.split(RANK / 2, 0);
    if (RANK == 0) {
      assertSame(
          expectThrows(Exception.class, () -> pair.reduce(one, 1, MPI.INT, throwing, 0)), mine);
      Request request = pair.iReduce(one, 1, MPI.INT, throwing, 0);
      assertSame(expectThrows(Exception.class, request::waitFor), mine);
    } else if (RANK == 1) {
      pair.reduce(one, 1, MPI.INT, throwing, 0);
      pair.iReduce(one, 1, MPI.INT, throwing, 0).waitFor();
    }
    pair.free();
    Bounds.assertCollectivesStillWork();
  }

  @Case
  static void operationIsNullUntilUsedAndAfterFree() throws Exception {
    Op op = new Op(new OnArrays(), false);
    assertTrue(op.isNull());
    assertFalse(op.isCommutative());
    WORLD.allReduce(new int[1], 1, MPI.INT, op);
    assertFalse(op.isNull());
    op.free();
    assertTrue(op.isNull());
    assertTrue(MPI.SUM.isCommutative());
  }
}
