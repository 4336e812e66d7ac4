package tutti.internal.memory;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;

/**
 * Raw memory. Throughout Tutti, bytes are named by a pair: a primitive array and a byte offset into
 * it, or null and an address. Nothing here checks a range; callers pass only checked ones.
 */
public final class Memory {
  /** The most bytes that one native call works on, since a pinned array holds up the collector. */
  public static final int PIN_LIMIT = 1 << 20;

  private Memory() {}

  /** Copies between ranges that do not overlap. */
  public static void copy(
      @Nullable Object fromArray, long from, @Nullable Object toArray, long to, long bytes) {
    for (long done = 0; done < bytes; done += PIN_LIMIT) {
      copyPiece(fromArray, from + done, toArray, to + done, Math.min(PIN_LIMIT, bytes - done));
    }
  }

  /** Returns the address of uninitialised bytes that start a cache line. */
  public static long allocate(long bytes) {
    long address = tryAllocate(bytes);
    if (address == 0) {
      throw new Failure(
          ErrorClass.NO_MEM,
          "cannot allocate " + bytes + " bytes of native memory; send less at a time");
    }
    return address;
  }

  /** Returns a native-order buffer over memory that the caller keeps alive. */
  public static ByteBuffer view(long address, int bytes) {
    return wrap(address, bytes).order(ByteOrder.nativeOrder());
  }

  /** Frees what {@link #allocate} returned. */
  public static native void free(long address);

  /** Returns the address of a direct buffer's index 0. */
  public static native long addressOf(Buffer direct);

  /** Returns the buffer that a direct slice or view was cut from, if the JDK tells. */
  static native @Nullable Object attachmentOf(Buffer direct);

  private static native ByteBuffer wrap(long address, int bytes);

  private static native long tryAllocate(long bytes);

  private static native void copyPiece(
      @Nullable Object fromArray, long from, @Nullable Object toArray, long to, long bytes);
}
