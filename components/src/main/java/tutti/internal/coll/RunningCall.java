package tutti.internal.coll;

import java.nio.Buffer;
import org.jspecify.annotations.Nullable;
import tutti.internal.memory.Memory;
import tutti.internal.reduce.Kernel;
import tutti.internal.reduce.Operator;
import tutti.spi.NativeCall;

/**
 * The operation at the head of a {@link NativeQueue}, as its algorithm sees it. Its positions are
 * offsets in an array or addresses, so they need not be located.
 */
public final class RunningCall extends OperationCall implements NativeCall {
  RunningCall() {}

  @Override
  public @Nullable Object inputArray() {
    return operation().input().array();
  }

  @Override
  public long input(int rank) {
    return operation().input().at() + operation().input().offset(rank);
  }

  @Override
  public @Nullable Object outputArray() {
    return operation().output().array();
  }

  @Override
  public long output(int rank) {
    return operation().output().at() + operation().output().offset(rank);
  }

  @Override
  public boolean hasFailed() {
    return operation().failure() != null;
  }

  @Override
  public String opName() {
    return operation().collective().reducer() instanceof Kernel kernel
        ? (kernel.averages() ? Operator.SUM : kernel.operator()).name()
        : "";
  }

  @Override
  public String datatypeName() {
    return operation().collective().reducer() instanceof Kernel kernel
        ? kernel.element().name()
        : "";
  }

  @Override
  public long kernel() {
    return operation().collective().reducer() instanceof Kernel kernel ? kernel.function() : 0;
  }

  @Override
  public void copy(
      @Nullable Object fromArray, long from, @Nullable Object toArray, long to, long bytes) {
    operation();
    if (bytes != 0) {
      checkRange(fromArray, from, bytes);
      checkRange(toArray, to, bytes);
      Memory.copy(fromArray, from, toArray, to, bytes);
    }
  }

  private static void checkRange(@Nullable Object array, long at, long bytes) {
    boolean outside =
        array != null
            && (at < 0
                || at + bytes < 0
                || array instanceof Buffer
                || Memory.typeOf(array, at + bytes, false) == Memory.UNKNOWN);
    if (bytes < 0 || outside) {
      throw new IllegalArgumentException(
          ("cannot copy %s bytes at %s; pass a range inside a primitive array, or null and"
                  + " an address")
              .formatted(bytes, at));
    }
  }
}
