package tutti.tests.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Writes the nested datatypes of one scenario, on every rank. */
final class TypeScenarios {
  /** The extents of the predefined types, in the players' order. */
  private static final int[] EXTENTS = {1, 2, 4, 8, 4, 8, 16, 8, 16, 8};

  private static final int[] ALIGNMENTS = {1, 2, 4, 8, 4, 8, 8, 4, 8, 4};

  /** So many of them, from the first, have no gaps. */
  private static final int PLAIN = 7;

  /** Types that reach further are not built upon, so that all fit the players' buffers. */
  private static final int MOST_REACH = 2000;

  /** A type whose entries ascend without overlap, between its bounds. */
  record Tile(int id, int elements, int lb, int extent) {
    /** Returns the bytes of a buffer for so many items. */
    int span(int count) {
      return lb + count * extent;
    }
  }

  /** Any type, with a bound on its size, and on how far its entries and bounds lie from 0. */
  private record Wild(int id, int reach) {}

  private final Script s;
  private int made = EXTENTS.length;

  TypeScenarios(Script script) {
    s = script;
  }

  static void write(Script s) {
    s.begin();
    TypeScenarios types = new TypeScenarios(s);
    types.wild();
    types.record();
    Tile tile = types.tile(types.element(), s.between(1, 3));
    int count = s.between(1, 3);
    s.all("unpack", tile.id(), count, tile.span(count));
  }

  /** Returns the number of a type that the caller goes on to make. */
  int nextId() {
    return made++;
  }

  private int make(String verb, Object... arguments) {
    s.all(verb, arguments);
    return nextId();
  }

  /**
   * Makes types of each other, with overlaps, empty blocks and negative strides, and packs them.
   *
   * <p>Open MPI pads the extent after every block, where the standard pads once: it gives 3 bytes
   * at 4, an INT2 at 9 and two at -6 an extent of 28, not 24. So blocks in any order share one
   * alignment and keep it, and mixed or misaligned ones are left to {@link #record}.
   */
  private void wild() {
    int grain = ALIGNMENTS[s.between(0, EXTENTS.length - 1)];
    int[] alike = IntStream.range(0, EXTENTS.length).filter(t -> ALIGNMENTS[t] == grain).toArray();
    List<Wild> pool = new ArrayList<>();
    for (int id : s.list(2, () -> alike[s.between(0, alike.length - 1)])) {
      pool.add(new Wild(id, EXTENTS[id]));
    }
    for (int step = 0; step < 6; step++) {
      Wild type = derive(pool, grain);
      int count = s.between(0, 3);
      s.all("pack", type.id(), count, 7 * type.reach());
      if (type.reach() < MOST_REACH) {
        pool.add(type);
      }
    }
  }

  /** Makes a struct of ascending, misaligned fields, and packs it alone and nested. */
  private void record() {
    int[] members = s.list(s.between(1, 4), () -> s.between(0, EXTENTS.length - 1));
    int[] lengths = s.list(members.length, () -> s.between(1, 3));
    int[] places = new int[members.length];
    for (int i = 0, end = 0; i < members.length; i++) {
      places[i] = end + s.between(0, 3);
      end = places[i] + lengths[i] * EXTENTS[members[i]];
    }
    int struct = make("struct", lengths, places, members);
    s.all("unpack", struct, 2, 512);
    s.all("pack", make("vector", struct, 2, 2, s.between(0, 3)), 2, 4096);
  }

  /** Open MPI takes a stride of -1 byte for its own code for "one extent", so none is -1. */
  private static int stride(int drawn) {
    return drawn == -1 ? -2 : drawn;
  }

  private Wild derive(List<Wild> pool, int grain) {
    Wild old = pool.get(s.oneIn(2) ? pool.size() - 1 : s.between(0, pool.size() - 1));
    int n = s.between(1, 3);
    int[] lengths = s.list(n, () -> s.between(1, 3));
    if (n > 1 && s.oneIn(4)) {
      lengths[s.between(0, n - 1)] = 0;
    }
    int[] steps = s.list(n, () -> s.between(-3, 5));
    int[] bytes = s.list(n, () -> grain * s.between(-24 / grain, 40 / grain));
    int length = s.between(1, 3);
    int reach = old.reach();
    return switch (s.between(0, 8)) {
      case 0 -> new Wild(make("dup", old.id()), reach);
      case 1 -> new Wild(make("contiguous", old.id(), n), 5 * reach);
      case 2 -> new Wild(make("vector", old.id(), n, length, stride(steps[0])), 25 * reach);
      case 3 -> new Wild(make("hvector", old.id(), n, length, stride(bytes[0])), 9 * reach + 96);
      case 4 -> new Wild(make("indexed", old.id(), lengths, steps), 15 * reach);
      case 5 -> new Wild(make("hindexed", old.id(), lengths, bytes), 9 * reach + 48);
      case 6 ->
          new Wild(make("resized", old.id(), s.between(-24, 40), s.between(1, 48)), reach + 88);
      default -> {
        int[] members = s.list(n, () -> pool.get(s.between(0, pool.size() - 1)).id());
        int widest = pool.stream().mapToInt(Wild::reach).max().orElseThrow();
        yield new Wild(make("struct", lengths, bytes, members), 9 * widest + 48);
      }
    };
  }

  Tile element() {
    int id = s.between(0, PLAIN - 1);
    return new Tile(id, 1, 0, EXTENTS[id]);
  }

  /** Makes a type of one element that may be received into, or serve in a file's view. */
  Tile tile(Tile element, int depth) {
    if (depth == 0) {
      return element;
    }
    Tile old = tile(element, depth - 1);
    int n = s.between(1, 3);
    int kind = s.between(0, 5);
    if (kind == 0) {
      int extent = old.span(1) + n * element.extent();
      return new Tile(make("resized", old.id(), 0, extent), old.elements(), 0, extent);
    }
    // Holes are whole elements, as a view requires.
    boolean inBytes = kind > 2;
    int hole = inBytes ? element.extent() : old.extent();
    int unit = inBytes ? 1 : old.extent();
    if (kind == 1 || kind == 3) {
      int length = s.between(1, 3);
      int stride = length * old.extent() + s.between(0, 2) * hole;
      int id = make(inBytes ? "hvector" : "vector", old.id(), n, length, stride / unit);
      int extent = (n - 1) * stride + length * old.extent();
      return new Tile(id, n * length * old.elements(), old.lb(), extent);
    }
    int[] lengths = s.list(n, () -> s.between(1, 3));
    int[] places = new int[n];
    int end = 0;
    for (int i = 0; i < n; i++) {
      end += s.between(0, 2) * hole;
      places[i] = end / unit;
      end += lengths[i] * old.extent();
    }
    int id =
        kind == 5
            ? make("struct", lengths, places, s.list(n, old::id))
            : make(inBytes ? "hindexed" : "indexed", old.id(), lengths, places);
    int first = places[0] * unit;
    return new Tile(
        id, IntStream.of(lengths).sum() * old.elements(), old.lb() + first, end - first);
  }
}
