package tutti.internal.type;

import java.lang.annotation.Native;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import tutti.internal.memory.Memory;

/**
 * A shape written out as the words that pack.c walks. A node is one of
 *
 * <pre>
 * REPEAT    stride  item bytes  item
 * SEQUENCE  count   (packed end, offset, part) x count
 * RECORD    the same, but of a few parts that are all runs
 * </pre>
 *
 * An item or part is the index of its node, or {@link #RUN}. A repeat needs no count, since the
 * range being moved bounds it. The root, at index 0, repeats the type by its extent.
 */
final class Program {
  @Native static final int RUN = 0;
  @Native static final int REPEAT = 1;
  @Native static final int SEQUENCE = 2;
  @Native static final int RECORD = 3;

  /** Each run of a record costs a pass over a tile of records, which pays only for a few. */
  @Native private static final int RECORD_RUNS = 8;

  private final long[] words;

  Program(Shape item, long extent) {
    words = new Writer().write(item, extent);
  }

  int length() {
    return words.length;
  }

  /**
   * Returns the runs in a range, which is not empty, of the stream that starts at {@code first}.
   */
  Runs runs(long first, long skip, long bytes) {
    return new Runs(words, first, skip, bytes);
  }

  /** Packs or unpacks a range of the stream whose byte 0 lies at {@code first}. */
  void move(
      @Nullable Object array,
      long first,
      long skip,
      long bytes,
      @Nullable Object packedArray,
      long packed,
      boolean unpack) {
    for (long done = 0; done < bytes; done += Memory.PIN_LIMIT) {
      long piece = Math.min(Memory.PIN_LIMIT, bytes - done);
      movePiece(
          words,
          words.length,
          array,
          first,
          skip + done,
          piece,
          packedArray,
          packed + done,
          unpack);
    }
  }

  /** Describes the stream whose byte 0 lies at {@code first}, for pack_scattered in pack.c. */
  Object scattered(@Nullable Object array, long first) {
    return new @Nullable Object[] {words, array, new long[] {first, words.length}};
  }

  private static native void movePiece(
      long[] words,
      int wordCount,
      @Nullable Object array,
      long first,
      long skip,
      long bytes,
      @Nullable Object packedArray,
      long packed,
      boolean unpack);

  /** Writes breadth first, so depth costs no stack, and writes a shared shape once. */
  private static final class Writer {
    private record Link(int word, Shape target) {}

    private final Queue<Link> links = new ArrayDeque<>();
    private final IdentityHashMap<Shape, Integer> written = new IdentityHashMap<>();
    private long[] words = new long[16];
    private int length;

    long[] write(Shape item, long extent) {
      if (item instanceof Shape.Repeat inner && inner.continuesAt(extent)) {
        putRepeat(inner.stride, inner.item);
      } else {
        putRepeat(extent, item);
      }
      for (Link link = links.poll(); link != null; link = links.poll()) {
        Integer node = written.putIfAbsent(link.target, length);
        words[link.word] = node != null ? node : length;
        if (node == null && link.target instanceof Shape.Repeat repeat) {
          putRepeat(repeat);
        } else if (node == null && link.target instanceof Shape.Sequence sequence) {
          putSequence(sequence.offsets, sequence.parts);
        }
      }
      return Arrays.copyOf(words, length);
    }

    private void putRepeat(Shape.Repeat repeat) {
      if (repeat.item instanceof Shape.Run && repeat.count <= RECORD_RUNS) {
        long[] offsets = new long[(int) repeat.count];
        Shape[] parts = new Shape[offsets.length];
        Arrays.setAll(offsets, i -> i * repeat.stride);
        Arrays.fill(parts, repeat.item);
        putSequence(offsets, parts);
      } else {
        putRepeat(repeat.stride, repeat.item);
      }
    }

    private void putRepeat(long stride, Shape item) {
      put(REPEAT);
      put(stride);
      put(item.bytes);
      putLink(item);
    }

    private void putSequence(long[] offsets, Shape[] parts) {
      boolean isRecord =
          parts.length <= RECORD_RUNS && Arrays.stream(parts).allMatch(Shape.Run.class::isInstance);
      put(isRecord ? RECORD : SEQUENCE);
      put(parts.length);
      long end = 0;
      for (int i = 0; i < parts.length; i++) {
        end += parts[i].bytes;
        put(end);
        put(offsets[i]);
        putLink(parts[i]);
      }
    }

    private void putLink(Shape target) {
      if (!(target instanceof Shape.Run)) {
        links.add(new Link(length, target));
      }
      put(RUN);
    }

    private void put(long word) {
      if (length == words.length) {
        words = Arrays.copyOf(words, length + length / 2);
      }
      words[length++] = word;
    }
  }
}
