package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;
import static tutti.tests.behaviour.Ints.GAP;
import static tutti.tests.behaviour.Ints.assertInts;
import static tutti.tests.behaviour.Ints.blank;
import static tutti.tests.behaviour.Ints.ramp;
import static tutti.tests.behaviour.Refusals.assertError;
import static tutti.tests.behaviour.World.committed;

import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.Map;
import mpi.Count;
import mpi.Datatype;
import mpi.DoubleComplex;
import mpi.FloatComplex;
import mpi.MPI;
import mpi.MPIException;
import tutti.tests.launch.Case;

/** The units, names and lives of datatypes, and the views of complex numbers. Any size. */
final class Datatypes {
  private Datatypes() {}

  static void assertShape(Datatype type, int size, int lb, int extent, int trueLb, int trueExtent)
      throws MPIException {
    int[] shape = {
      type.getSize(), type.getLb(), type.getExtent(), type.getTrueLb(), type.getTrueExtent()
    };
    assertInts(shape, size, lb, extent, trueLb, trueExtent);
  }

  @Case
  static void predefinedNames() throws Exception {
    Map<String, String> unusual =
        Map.of(
            "BYTE", "UINT8_T",
            "BOOLEAN", "UINT8_T",
            "CHAR", "UINT16_T",
            "SHORT", "INT16_T",
            "INT", "INT32_T",
            "LONG", "INT64_T",
            "INT2", "2INT",
            "FLOAT_COMPLEX", "C_COMPLEX",
            "DOUBLE_COMPLEX", "C_DOUBLE_COMPLEX");
    int named = 0;
    for (Field field : MPI.class.getFields()) {
      if (field.get(null) instanceof Datatype type && !type.isNull()) {
        String name = field.getName();
        assertEquals(type.getName(), "MPI_" + unusual.getOrDefault(name, name));
        named++;
      }
    }
    assertEquals(named, 18);
  }

  @Case
  static void sizesAreInBaseElements() throws Exception {
    for (Datatype type : List.of(MPI.BYTE, MPI.BOOLEAN, MPI.CHAR, MPI.INT, MPI.LONG, MPI.DOUBLE)) {
      assertShape(type, 1, 0, 1, 0, 1);
    }
    assertShape(MPI.FLOAT_COMPLEX, 2, 0, 2, 0, 2);
    assertShape(MPI.DOUBLE_COMPLEX, 2, 0, 2, 0, 2);
    assertShape(MPI.INT2, 8, 0, 8, 0, 8);
    assertShape(MPI.FLOAT_INT, 8, 0, 8, 0, 8);
    assertShape(MPI.SHORT_INT, 6, 0, 8, 0, 8);
    assertShape(MPI.LONG_INT, 12, 0, 16, 0, 12);
    assertShape(MPI.DOUBLE_INT, 12, 0, 16, 0, 12);
  }

  @Case
  static void constructorsInheritTheBaseElement() throws Exception {
    int[] lengths = {1, 2};
    assertShape(Datatype.createContiguous(3, MPI.DOUBLE_COMPLEX), 6, 0, 6, 0, 6);
    assertShape(Datatype.createVector(2, 2, 5, MPI.DOUBLE), 4, 0, 7, 0, 7);
    assertShape(Datatype.createVector(3, 1, -2, MPI.INT), 3, -4, 5, -4, 5);
    assertShape(Datatype.createHVector(2, 1, 16, MPI.INT), 2, 0, 5, 0, 5);
    assertShape(Datatype.createIndexed(lengths, new int[] {1, 4}, MPI.SHORT), 3, 1, 5, 1, 5);
    assertShape(Datatype.createHIndexed(lengths, new int[] {8, 32}, MPI.LONG), 3, 1, 5, 1, 5);
    assertShape(Datatype.createResized(MPI.INT, 4, 12), 1, 1, 3, 0, 1);
    assertShape(Datatype.createResized(MPI.INT, 3, 11), 1, 0, 2, 0, 1);
  }

  @Case
  static void structsCountBytes() throws Exception {
    Datatype ints = Datatype.createStruct(new int[] {2}, new int[] {4}, new Datatype[] {MPI.INT});
    assertShape(ints, 8, 4, 8, 4, 8);
    assertShape(Datatype.createContiguous(2, ints), 16, 4, 16, 4, 16);
  }

  @Case
  static void freeing() throws Exception {
    Datatype inner = Datatype.createVector(2, 1, 2, MPI.INT);
    Datatype outer = committed(Datatype.createContiguous(1, inner));
    inner.free();
    inner.free();
    assertTrue(inner.isNull());
    assertError(MPI.ERR_TYPE, "getSize", inner::getSize);
    assertError(MPI.ERR_TYPE, "free", MPI.INT::free, "INT");
    assertFalse(MPI.INT.isNull());
    int[] to = blank(3);
    BufferRules.copy(ramp(3, 0), 1, outer, to);
    assertInts(to, 0, GAP, 2);
  }

  @Case
  static void duplicatesAreIndependent() throws Exception {
    Datatype original = committed(Datatype.createContiguous(2, MPI.INT));
    original.setName("two ints");
    assertEquals(original.getName(), "two ints");
    List<Datatype> copies = List.of(original.dup(), original.clone());
    original.free();
    for (Datatype copy : copies) {
      assertNotEquals(copy, original);
      assertEquals(BufferRules.copy(new int[2], 1, copy, new int[2]).getCount(MPI.INT), 2);
      copy.free();
    }
    assertTrue(
        expectThrows(RuntimeException.class, () -> original.clone().free()).getCause()
            instanceof MPIException);
    MPI.INT.dup().free();
  }

  @Case
  static void badConstructorArguments() {
    int[] one = {1};
    assertError(
        MPI.ERR_COUNT, "createContiguous", () -> Datatype.createContiguous(-3, MPI.INT), -3);
    assertError(MPI.ERR_COUNT, "createVector", () -> Datatype.createVector(-3, 1, 1, MPI.INT), -3);
    assertError(
        MPI.ERR_TYPE, "createResized", () -> Datatype.createResized(MPI.DATATYPE_NULL, 0, 4));
    assertThrows(MPIException.class, () -> Datatype.createIndexed(new int[] {-1}, one, MPI.INT));
    assertThrows(Exception.class, () -> Datatype.createIndexed(one, new int[0], MPI.INT));
    assertThrows(Exception.class, () -> Datatype.createStruct(one, one, new Datatype[0]));
  }

  @Case
  static void doubleComplexIsALiveView() throws Exception {
    double[] values = {1, 2, 3, 4};
    DoubleComplex second = DoubleComplex.get(values, 1);
    second.putImag(5);
    values[2] = 6;
    assertEquals(second.getReal(), 6.0);
    assertEquals(values[3], 5.0);
    assertEquals(second.getBuffer().get(0), 6.0);
    assertEquals(DoubleComplex.get(DoubleBuffer.wrap(values).position(2)).getImag(), 2.0);
    ByteBuffer bytes = MPI.newByteBuffer(48);
    BufferRules.copy(values, 2, MPI.DOUBLE_COMPLEX, bytes);
    assertEquals(DoubleComplex.get(bytes.position(16)).getReal(), 6.0);
    DoubleComplex.get(bytes, 1).putReal(7);
    assertEquals(bytes.getDouble(32), 7.0);
  }

  @Case
  static void floatComplexIsALiveView() {
    float[] values = {1, 2, 3, 4};
    FloatComplex.get(values, 1).putReal(9);
    assertEquals(FloatComplex.get(FloatBuffer.wrap(values).position(1), 1).getReal(), 9f);
    assertEquals(FloatComplex.get(values).getImag(), 2f);
    ByteBuffer bytes = MPI.newByteBuffer(24).position(8);
    FloatComplex.get(bytes, 1).putImag(7);
    assertEquals(bytes.getFloat(20), 7f);
  }

  @Case
  static void countsAreValues() {
    Count big = new Count(1L << 40);
    Count other = new Count(0);
    assertTrue(big.compareTo(other) > 0 && other.compareTo(big) < 0);
    assertFalse(big.equals(other));
    other.setCount(1L << 40);
    assertTrue(big.equals(other));
    assertEquals(big.hashCode(), other.hashCode());
  }
}
