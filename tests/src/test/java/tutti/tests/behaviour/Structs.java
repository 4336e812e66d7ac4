package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.expectThrows;
import static tutti.tests.behaviour.Ints.assertInts;
import static tutti.tests.behaviour.Refusals.assertError;
import static tutti.tests.behaviour.World.NEXT;
import static tutti.tests.behaviour.World.PREVIOUS;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.SIZE;
import static tutti.tests.behaviour.World.WORLD;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import mpi.Datatype;
import mpi.DoubleInt;
import mpi.FloatInt;
import mpi.Int2;
import mpi.LongInt;
import mpi.MPI;
import mpi.MPIException;
import mpi.ShortInt;
import mpi.Status;
import mpi.Struct;
import tutti.tests.launch.Case;

/** Record layouts made with {@link Struct}, and the predefined pairs. Any size. */
final class Structs {
  private Structs() {}

  /** A struct whose fields the case adds, with a few accessors opened. */
  static final class Open extends Struct {
    @Override
    protected View newData() {
      return new View();
    }

    final class View extends Struct.Data {
      short shortAt(int field, int index) {
        return getShort(field, index);
      }

      int intAt(int field) {
        return getInt(field);
      }

      void set(int field, int index, short value) {
        putShort(field, index, value);
      }

      void set(int field, int value) {
        putInt(field, value);
      }

      View nested(Open struct, int field, int index) {
        return getData(struct, field, index);
      }

      ByteBuffer bytesOf(Datatype type, int field, int index) throws MPIException {
        return getBuffer(type, field, index);
      }
    }
  }

  private static Open byteAndInt() {
    Open struct = new Open();
    struct.addByte();
    assertEquals(struct.addInt(), 1);
    return struct;
  }

  @Case
  static void fieldsArePackedAndTheExtentIsAligned() throws Exception {
    Open struct = new Open();
    assertInts(new int[] {struct.addByte(), struct.addDouble(), struct.addShort(3)}, 0, 1, 9);
    assertEquals(struct.getExtent(), 16);
    Datatypes.assertShape(struct.getType(), 15, 0, 16, 0, 15);
    assertEquals(byteAndInt().getExtent(), 8);
  }

  @Case
  static void nestedItemsTakeTheirExtent() throws Exception {
    Open inner = byteAndInt();
    Open outer = new Open();
    int[] fields = {
      outer.addStruct(inner, 2), outer.addData(MPI.DOUBLE_COMPLEX, 2), outer.addChar()
    };
    assertInts(fields, 0, 16, 48);
    ByteBuffer bytes = MPI.newByteBuffer(outer.getExtent());
    Open.View view = outer.getData(bytes);
    view.nested(inner, 0, 1).set(1, 77);
    view.bytesOf(MPI.DOUBLE_COMPLEX, 16, 1).putDouble(0, 1.5);
    assertEquals(bytes.getInt(9), 77);
    assertEquals(bytes.getDouble(32), 1.5);
  }

  @Case
  static void setOffsetPlacesTheNextField() throws Exception {
    Open struct = new Open();
    assertEquals(struct.setOffset(8).addInt(), 8);
    assertEquals(struct.setOffset(16).addInt(), 16);
    assertThrows(IllegalArgumentException.class, () -> struct.setOffset(19));
    struct.setOffset(100);
    assertEquals(struct.getExtent(), 12);
    assertEquals(struct.getType().getLb(), 8);
  }

  @Case
  static void useFreezesTheLayout() throws Exception {
    Open[] used = {byteAndInt(), byteAndInt(), byteAndInt(), byteAndInt()};
    assertSame(used[0].getType(), used[0].getType());
    used[1].getExtent();
    used[2].getData(new byte[8]);
    new Open().addStruct(used[3]);
    for (Open struct : used) {
      assertEquals(expectThrows(Error.class, struct::addLong).getClass(), AssertionError.class);
      assertEquals(struct.getExtent(), 8);
    }
  }

  @Case
  static void dataIsALiveViewInTheBuffersOrder() throws Exception {
    Open struct = new Open();
    struct.addByte();
    int shorts = struct.addShort(3);
    for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
      ByteBuffer bytes = ByteBuffer.allocate(16).order(order).position(3);
      Open.View second = struct.getData(bytes, 1);
      second.set(shorts, 2, (short) 0x0102);
      assertEquals(bytes.getShort(8 + 1 + 4), (short) 0x0102);
      bytes.putShort(9, (short) 0x0304);
      assertEquals(second.shortAt(shorts, 0), (short) 0x0304);
    }
    byte[] array = new byte[16];
    Open.View view = struct.getData(array, 1);
    view.set(shorts, 0, (short) 0x0506);
    assertEquals(ByteBuffer.wrap(array).order(ByteOrder.nativeOrder()).getShort(9), (short) 0x0506);
  }

  @Case
  static void onlyAssertionsNoticeTheWrongAccessor() throws Exception {
    Open.View view = byteAndInt().getData(new byte[] {0, 1, 1, 1, 1, 0, 0, 0});
    if (Struct.class.desiredAssertionStatus()) {
      assertEquals(
          expectThrows(Error.class, () -> view.shortAt(1, 0)).getClass(), AssertionError.class);
    } else {
      assertEquals(view.shortAt(1, 0), (short) 0x0101);
    }
  }

  @Case
  static void getBufferSlicesBeyondTheFirstItem() throws Exception {
    Open struct = byteAndInt();
    ByteBuffer bytes = MPI.newByteBuffer(24).putInt(17, 5);
    assertSame(struct.getData(bytes).getBuffer(), bytes);
    ByteBuffer third = struct.getData(bytes, 2).getBuffer();
    assertInts(new int[] {third.capacity(), third.getInt(1), bytes.position()}, 8, 5, 16);
  }

  @Case
  static void recordsTravelWithoutTheirPadding() throws Exception {
    Open struct = byteAndInt();
    ByteBuffer from = MPI.newByteBuffer(16).put(7, (byte) 1).putInt(9, RANK + 10);
    byte[] to = new byte[16];
    Datatype type = struct.getType();
    Status status = WORLD.sendRecv(from, 2, type, NEXT, 0, to, 2, type, PREVIOUS, 0);
    assertEquals(status.getCount(MPI.BYTE), 10);
    assertEquals(struct.<Open.View>getData(to, 1).intAt(1), PREVIOUS + 10);
    assertEquals(to[7], (byte) 0);
  }

  @Case
  static void pairAccessorsMatchThePredefinedTypes() throws Exception {
    ByteBuffer bytes = MPI.newByteBuffer(32);
    Int2.Data int2 = MPI.int2.getData(bytes, 1);
    FloatInt.Data floatInt = MPI.floatInt.getData(bytes, 1);
    ShortInt.Data shortInt = MPI.shortInt.getData(bytes, 1);
    LongInt.Data longInt = MPI.longInt.getData(bytes, 1);
    DoubleInt.Data doubleInt = MPI.doubleInt.getData(bytes, 1);
    bytes.putInt(12, 3).putInt(24, 4);
    assertInts(new int[] {int2.getIndex(), floatInt.getIndex(), shortInt.getIndex()}, 3, 3, 3);
    assertInts(new int[] {longInt.getIndex(), doubleInt.getIndex()}, 4, 4);
    int2.putValue(5);
    assertEquals(bytes.getInt(8), 5);
    floatInt.putValue(6);
    assertEquals(bytes.getFloat(8), 6f);
    shortInt.putValue((short) 7);
    assertEquals(bytes.getShort(8), (short) 7);
    longInt.putValue(8);
    assertEquals(bytes.getLong(16), 8L);

    doubleInt.putValue(RANK == 0 ? -1 : 2.5);
    doubleInt.putIndex(RANK);
    WORLD.allReduce(bytes, 2, MPI.DOUBLE_INT, MPI.MAXLOC);
    assertEquals(doubleInt.getValue(), SIZE == 1 ? -1 : 2.5);
    assertEquals(doubleInt.getIndex(), Math.min(1, SIZE - 1));
  }

  @Case
  static void pairStructsHaveTypesOfTheirOwn() throws Exception {
    for (Struct pair : List.of(MPI.int2, MPI.shortInt, MPI.longInt, MPI.floatInt, MPI.doubleInt)) {
      Datatype type = pair.getType();
      assertError(
          MPI.ERR_OP, "allReduce", () -> WORLD.allReduce(new byte[16], 1, type, MPI.MAXLOC));
    }
  }
}
