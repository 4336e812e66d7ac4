package tutti.tests.contract;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertSame;

import java.nio.ByteBuffer;
import java.util.function.IntConsumer;
import mpi.Datatype;
import mpi.MPIException;
import mpi.UserFunction;

/** Applies an {@link Operator} as a program would: to ints in buffers, and to longs in arrays. */
final class UserOperation extends UserFunction {
  /** Stands for the count where the runtime may cut the message. */
  static final int ANY_COUNT = -1;

  private final Operator operator;
  private final Shape shape;
  private final int wholeCount;

  UserOperation(Operator operator, Shape shape, int wholeCount) {
    this.operator = operator;
    this.shape = shape;
    this.wholeCount = wholeCount;
  }

  @Override
  public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) throws MPIException {
    if (shape.scalar == Scalar.LONG) {
      super.call(in, inOut, count, type);
      return;
    }
    forEachSlot(
        count,
        type,
        slot -> {
          int at = slot * Integer.BYTES;
          inOut.putInt(at, (int) operator.function.applyAsLong(in.getInt(at), inOut.getInt(at)));
        });
  }

  @Override
  public void call(Object in, Object inOut, int count, Datatype type) {
    long[] left = (long[]) in;
    long[] right = (long[]) inOut;
    forEachSlot(count, type, i -> right[i] = operator.function.applyAsLong(left[i], right[i]));
  }

  private void forEachSlot(int count, Datatype type, IntConsumer action) {
    assertSame(type, shape.type, "the datatype given to the user function");
    if (wholeCount != ANY_COUNT) {
      assertEquals(count, wholeCount, "the count given to the user function");
    }
    for (int item = 0; item < count; item++) {
      for (int slot : shape.slots) {
        action.accept(item * shape.stride + slot);
      }
    }
  }
}
