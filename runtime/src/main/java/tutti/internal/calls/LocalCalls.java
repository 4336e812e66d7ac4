package tutti.internal.calls;

import java.lang.ref.Reference;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.comm.Communicator;
import tutti.internal.datatype.Layout;
import tutti.internal.memory.ArenaHold;
import tutti.internal.operand.Operand;
import tutti.internal.operand.UserBuffer;
import tutti.internal.operation.Operation;
import tutti.internal.operation.ReductionCheck;
import tutti.internal.reduce.Operator;
import tutti.internal.reduce.Reducer;
import tutti.spi.Collective;

/** The calls on a communicator that move data without communicating. */
public final class LocalCalls {
  private LocalCalls() {}

  /** Packs items into {@code packed}, or unpacks them from it, and returns the new position. */
  public static <X extends Exception> int repack(
      CommHandle<X> comm,
      boolean packs,
      @Nullable Object items,
      int count,
      TypeHandle type,
      byte[] packed,
      int position)
      throws X {
    String call = packs ? "pack" : "unpack";
    String packedName = packs ? "outbuf" : "inbuf";
    String itemsName = packs ? "inbuf" : "outbuf";
    UserBuffer user = new UserBuffer();
    ArenaHold hold = null;
    try {
      requireUsable(comm);
      Layout layout = type.committed();
      int bytes = sizeOf(count, layout);
      int length = Arguments.present(packed, ErrorClass.ARG, packedName).length;
      if (position < 0 || bytes > length - position) {
        throw new Failure(
            position < 0 ? ErrorClass.ARG : ErrorClass.TRUNCATE,
            "%s x %s takes %s bytes from position %s, but %s holds %s; size it with packSize"
                .formatted(count, type.label(), bytes, position, packedName, length));
      }
      user.set(itemsName, items, !packs);
      layout.requireMovableIn(itemsName, items, count, type.label());
      if (bytes > 0 && !user.holds(layout.firstByte(count), layout.endByte(count))) {
        throw user.tooSmall(
            itemsName,
            count + " x " + type.label(),
            layout.firstByte(count),
            layout.endByte(count));
      }
      hold = bytes == 0 ? null : user.holdArena();
      if (user.isOnDevice()) {
        user.range().copy(itemsName, !packs, layout, user.origin(), 0, bytes, packed, position);
      } else if (packs) {
        layout.pack(user.array(), user.origin(), 0, bytes, packed, position);
      } else {
        layout.unpack(packed, position, user.array(), user.origin(), 0, bytes);
      }
      return position + bytes;
    } catch (Failure failure) {
      throw comm.raise(call, failure);
    } finally {
      ArenaHold.release(hold);
      Reference.reachabilityFence(items);
    }
  }

  public static <X extends Exception> int packSize(CommHandle<X> comm, int count, TypeHandle type)
      throws X {
    try {
      requireUsable(comm);
      return sizeOf(count, type.layout());
    } catch (Failure failure) {
      throw comm.raise("packSize", failure);
    }
  }

  private static void requireUsable(CommHandle<?> comm) {
    MpiState.runtime();
    comm.live();
  }

  private static int sizeOf(int count, Layout layout) {
    if (count < 0 || (count > 0 && layout.size() > Integer.MAX_VALUE / count)) {
      throw new Failure(
          ErrorClass.COUNT,
          "the count is " + count + "; pass 0 or more items, of less than 2 GiB in all");
    }
    return (int) (count * layout.size());
  }

  public static <X extends Exception> void reduce(
      CommHandle<X> world,
      @Nullable Object inBuf,
      @Nullable Object inOutBuf,
      int count,
      TypeHandle type,
      OpHandle op)
      throws X {
    try (Operation operation = MpiState.runtime().operations().beginLocally()) {
      Communicator self = MpiState.runtime().self();
      Reducer reducer = op.reducer(type);
      BufferArguments.bind(operation.input(), "inBuf", inBuf, Operand.READ, count, 1, type);
      BufferArguments.bind(
          operation.output(), "inOutBuf", inOutBuf, Operand.READ | Operand.WRITE, count, 1, type);
      ReductionCheck.require(operation, reducer, /* alone= */ false);
      operation.observation().operandsBound(reducer);
      if (operation.input().overlaps(operation.output())) {
        operation.input().stage();
      }
      operation.route(self, self.channel(), LocalCalls::apply);
      operation.collective().describe(Collective.REDUCE, 0, reducer, 1);
      if (op.operator == Operator.AVG) {
        operation.collective().divideBy(2);
      }
      operation.start();
      operation.throwFailure();
    } catch (Failure failure) {
      throw world.raise("reduceLocal", failure);
    }
  }

  private static void apply(Operation operation) {
    Operand in = operation.input();
    Operand inOut = operation.output();
    if (in.bytes() > 0 && operation.failure() == null) {
      Reducer reducer = Objects.requireNonNull(operation.collective().reducer());
      Object result = inOut.array();
      reducer.reduce(in.array(), in.at(), result, inOut.at(), result, inOut.at(), in.bytes());
    }
    operation.finish();
  }
}
