package tutti.internal.calls;

import java.lang.ref.Reference;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.comm.MessageDriver;
import tutti.internal.datatype.Element;
import tutti.internal.datatype.Layout;
import tutti.internal.memory.ArenaHold;
import tutti.internal.memory.Memory;
import tutti.internal.memory.WindowMemory;
import tutti.internal.operand.BlockTable;
import tutti.internal.operand.Operand;
import tutti.internal.operand.UserBuffer;
import tutti.internal.operation.Operation;
import tutti.internal.operation.ReductionCheck;
import tutti.internal.progress.Progress;
import tutti.internal.reduce.Kernel;
import tutti.internal.reduce.Operator;
import tutti.internal.runtime.MpiRuntime;
import tutti.internal.window.Window;

/** Checks the arguments of a window's accesses, and binds them. One that fails moves nothing. */
public final class OneSided {
  private OneSided() {}

  /** A put or get without a request. Like items of a predefined type may need no operation. */
  public static <X extends Exception> void copy(
      WinHandle<X> win,
      boolean puts,
      @Nullable Buffer origin,
      int count,
      TypeHandle type,
      int rank,
      int disp,
      int targetCount,
      TypeHandle targetType)
      throws X {
    String call = puts ? "put" : "get";
    // Observers see an access only if it has an operation.
    boolean plain = type == targetType && count == targetCount && count > 0;
    MpiRuntime runtime = MpiState.runtimeOrNull();
    if (plain && origin != null && runtime != null && !runtime.progress().isObserved()) {
      Progress progress = runtime.progress();
      try {
        Layout layout = type.committed();
        progress.enter(call);
        try {
          if (type.bytesOf(origin, count) >= 0
              && win.live().copyAtOnce(puts, origin, count * layout.size(), rank, disp)) {
            return;
          }
        } finally {
          progress.leave();
        }
      } catch (Failure failure) {
        throw win.raise(call, failure);
      }
    }
    transfer(win, call, false, puts, origin, count, type, rank, disp, targetCount, targetType);
  }

  public static <X extends Exception> RequestHandle<X> transfer(
      WinHandle<X> win,
      String call,
      boolean requested,
      boolean puts,
      @Nullable Object origin,
      int count,
      TypeHandle type,
      int rank,
      int disp,
      int targetCount,
      TypeHandle targetType)
      throws X {
    try (Operation operation = MpiState.begin(call)) {
      Window window = win.live();
      Layout layout = targetType.committed();
      long there = bytesOf(targetCount, layout);
      Operand mine = puts ? operation.input() : operation.output();
      int access = puts ? Operand.READ : Operand.WRITE;
      bind(mine, "origin", origin, access, count, type, targetCount, targetType);
      long bytes = puts ? mine.bytes() : there;
      requireCapacity(rank, bytes, puts ? "the target" : "origin", puts ? there : mine.bytes());
      if (requested && rank != MessageDriver.PROC_NULL) {
        operation.observation().operandsBound(null);
      }
      int action = puts ? WindowMemory.PUT : WindowMemory.GET;
      window.prepare(operation, action, 0, bytes, rank, disp, targetCount, layout, requested);
      return win.submit(operation, requested);
    } catch (Failure failure) {
      throw win.raise(call, failure);
    }
  }

  /** The accumulates. Only those that fetch look at the result's arguments. */
  public static <X extends Exception> RequestHandle<X> accumulate(
      WinHandle<X> win,
      String call,
      boolean requested,
      boolean fetches,
      @Nullable Object origin,
      int count,
      TypeHandle type,
      @Nullable Object result,
      int resultCount,
      TypeHandle resultType,
      int rank,
      int disp,
      int targetCount,
      TypeHandle targetType,
      OpHandle op)
      throws X {
    try (Operation operation = MpiState.begin(call)) {
      Window window = win.live();
      Layout layout = targetType.committed();
      long there = bytesOf(targetCount, layout);
      long bytes = there;
      int action = op.operator == Operator.NO_OP ? WindowMemory.READ : WindowMemory.REPLACE;
      long argument = 0;
      Kernel combining = null;
      if (op.operator == Operator.AVG) {
        throw new Failure(
            ErrorClass.OP,
            "AVG cannot accumulate, since a window does not count contributions; use SUM, and divide");
      } else if (op.operator != Operator.NO_OP && op.operator != Operator.REPLACE) {
        if (!(op.reducer(targetType) instanceof Kernel kernel)) {
          throw new Failure(
              ErrorClass.OP, "a user operation cannot accumulate; pass one of MPI's constants");
        }
        action = WindowMemory.REDUCE;
        argument = Window.argumentOf(kernel);
        combining = kernel;
      }
      if (op.operator != Operator.NO_OP) {
        Operand given = operation.input();
        bind(given, "origin", origin, Operand.READ, count, type, targetCount, targetType);
        bytes = given.bytes();
        requireOneElement(bytes, type, there, targetType);
        requireCapacity(rank, bytes, "the target", there);
      }
      if (fetches) {
        Operand old = operation.output();
        bind(
            old, "result", result, Operand.WRITE, resultCount, resultType, targetCount, targetType);
        requireOneElement(old.bytes(), resultType, there, targetType);
        requireCapacity(rank, there, "origin", bytes);
        requireCapacity(rank, there, "result", old.bytes());
        if (operation.input().overlaps(old)) {
          operation.input().stage();
        }
      } else if (op.operator == Operator.NO_OP) {
        throw new Failure(ErrorClass.OP, "NO_OP only fetches; use getAccumulate or fetchAndOp");
      }
      if (rank != MessageDriver.PROC_NULL) {
        ReductionCheck.require(operation, combining, /* alone= */ false);
        operation.observation().operandsBound(combining);
      }
      window.prepare(
          operation, action, argument, bytes, rank, disp, targetCount, layout, requested);
      return win.submit(operation, requested);
    } catch (Failure failure) {
      throw win.raise(call, failure);
    }
  }

  public static <X extends Exception> void compareAndSwap(
      WinHandle<X> win,
      Buffer origin,
      Buffer compare,
      Buffer result,
      TypeHandle type,
      int rank,
      int disp)
      throws X {
    String call = "compareAndSwap";
    try (Operation operation = MpiState.begin(call)) {
      Window window = win.live();
      Layout layout = type.committed();
      if (!layout.isPlain() || layout.size() > Long.BYTES) {
        throw new Failure(
            ErrorClass.TYPE,
            type.label() + " cannot be swapped; pass a predefined type of up to 8 bytes");
      }
      bind(operation.input(), "origin", origin, Operand.READ, 1, type, 1, type);
      bind(operation.output(), "result", result, Operand.WRITE, 1, type, 1, type);
      long bytes = layout.size();
      long expected = win.comparand.read(compare, type, bytes);
      window.prepare(operation, WindowMemory.SWAP, expected, bytes, rank, disp, 1, layout, false);
      win.submit(operation, false);
    } catch (Failure failure) {
      throw win.raise(call, failure);
    }
  }

  /** Reads the value that a swap compares with. The runtime's lock guards it. */
  static final class Comparand {
    private final UserBuffer user = new UserBuffer();
    private final long[] word = new long[1];

    /** Returns a long whose first bytes in memory are the buffer's. */
    long read(Buffer compare, TypeHandle type, long bytes) {
      ArenaHold hold = ArenaHold.take("compare", compare);
      try {
        user.set("compare", compare, false);
        type.layout().requireMovableIn("compare", compare, 1, type.label());
        if (!user.holds(0, bytes)) {
          throw user.tooSmall("compare", "1 x " + type.label(), 0, bytes);
        }
        Memory.copy(user.array(), user.origin(), word, 0, bytes);
        return word[0];
      } finally {
        ArenaHold.release(hold);
        user.clear();
        Reference.reachabilityFence(compare);
      }
    }
  }

  /** Returns the bytes in some of a buffer's own elements. A null buffer counts in bytes. */
  public static long scaled(@Nullable Buffer buffer, int elements) {
    return (long) elements << (buffer == null ? 0 : Memory.shiftOf(buffer));
  }

  public static long sizeOf(@Nullable Buffer buffer, int size) {
    if (size < 0) {
      throw new Failure(ErrorClass.SIZE, "the size is " + size + "; pass 0 or more");
    }
    return scaled(buffer, size);
  }

  /** Returns the address of a buffer that can be exposed. */
  public static long exposable(@Nullable Buffer base) {
    if (base != null && !base.isDirect()) {
      throw new Failure(
          ErrorClass.ILLEGAL_ARGUMENT,
          "base is a heap buffer, which the collector moves; pass a direct one, as from"
              + " MPI.newByteBuffer");
    }
    UserBuffer user = new UserBuffer();
    user.set("base", base, true);
    return user.origin();
  }

  private static void bind(
      Operand operand,
      String name,
      @Nullable Object buffer,
      int access,
      int count,
      TypeHandle type,
      int targetCount,
      TypeHandle targetType) {
    type.layout();
    if (type.base() != targetType.base() && count != 0 && targetCount != 0) {
      throw unlike(ErrorClass.ILLEGAL_ARGUMENT, type, targetType);
    }
    BufferArguments.bind(operand, name, buffer, access, count, 1, type);
  }

  private static void requireOneElement(
      long bytes, TypeHandle type, long there, TypeHandle targetType) {
    Element element = type.layout().element();
    if (bytes > 0 && there > 0 && (element == null || element != targetType.layout().element())) {
      throw unlike(ErrorClass.TYPE, type, targetType);
    }
  }

  private static Failure unlike(int errorClass, TypeHandle type, TypeHandle targetType) {
    return new Failure(
        errorClass,
        type.label()
            + " does not suit the target's "
            + targetType.label()
            + "; make both of one predefined type");
  }

  private static long bytesOf(int targetCount, Layout layout) {
    if (targetCount < 0) {
      throw new Failure(
          ErrorClass.COUNT, "the count for the target is " + targetCount + "; pass 0 or more");
    }
    return BlockTable.packedBytes(targetCount, layout);
  }

  private static void requireCapacity(int rank, long bytes, String name, long capacity) {
    if (bytes > capacity && rank != MessageDriver.PROC_NULL) {
      throw new Failure(
          ErrorClass.TRUNCATE,
          ("the access moves %s bytes, but the count and datatype of %s describe %s; make"
                  + " the two sides match")
              .formatted(bytes, name, capacity));
    }
  }
}
