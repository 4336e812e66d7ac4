package tutti.tests.differential;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import tutti.tests.differential.TypeScenarios.Tile;

/**
 * Writes a file through views that interleave the ranks' tiles, then reads it back in other ways.
 * The file has contents beforehand, which the holes must keep.
 */
final class FileScenarios {
  private static final int FORMS = 4;
  private static final int EXPLICIT = 2;

  /** One rank's share of a call: so many items, at an offset in etypes. */
  private record Access(int offset, int count) {}

  private record Call(Tile memory, List<Access> byRank) {}

  private final Script s;
  private final TypeScenarios types;
  private final Tile element;
  private final int[] positions;

  private FileScenarios(Script script) {
    s = script;
    types = new TypeScenarios(s);
    element = types.element();
    positions = new int[s.ranks];
  }

  static void write(Script s) {
    int number = s.begin();
    s.files.put("file." + number, s.bytes(s.between(0, 4000)));
    new FileScenarios(s).write(number);
  }

  private void write(int number) {
    int filetype = interleave(types.tile(element, s.between(0, 2)));
    int displacement = s.between(0, 100);
    List<Call> calls = calls();
    for (String verb : List.of("write", "read")) {
      s.all("open", number);
      s.all("view", displacement, element.id(), filetype);
      Arrays.fill(positions, 0);
      s.shuffled(calls).forEach(call -> transfer(verb, call));
      s.all("close");
    }
  }

  /** Deals slots for the tile among the ranks, and returns the number of each rank's filetype. */
  private int interleave(Tile tile) {
    List<Integer> dealt = new ArrayList<>(IntStream.range(0, s.ranks).boxed().toList());
    // The owner -1 leaves a hole.
    IntStream.of(s.list(s.between(0, 5), () -> s.between(-1, s.ranks - 1))).forEach(dealt::add);
    List<Integer> owners = s.shuffled(dealt);
    int slots = types.nextId();
    for (int rank : IntStream.range(0, s.ranks).toArray()) {
      int[] own = IntStream.range(0, owners.size()).filter(i -> owners.get(i) == rank).toArray();
      s.on(rank, "indexed", tile.id(), s.list(own.length, () -> 1), own);
    }
    s.all("resized", slots, 0, tile.span(owners.size()));
    return types.nextId();
  }

  /** No two calls touch the same part of the file, so their order does not matter. */
  private List<Call> calls() {
    List<Call> calls = new ArrayList<>();
    int[] ends = new int[s.ranks];
    for (int i = 0; i < 4; i++) {
      Call call = new Call(types.tile(element, s.between(0, 2)), new ArrayList<>());
      for (int rank = 0; rank < s.ranks; rank++) {
        int count = s.oneIn(6) ? 0 : s.between(1, s.oneIn(8) ? 60 : 6);
        int offset = ends[rank] + (s.oneIn(2) ? 0 : s.between(1, 20));
        call.byRank().add(new Access(offset, count));
        ends[rank] = offset + count * call.memory().elements();
      }
      calls.add(call);
    }
    return calls;
  }

  private void transfer(String verb, Call call) {
    int form = s.between(0, FORMS - 1);
    Tile memory = call.memory();
    for (int rank = 0; rank < s.ranks; rank++) {
      int offset = call.byRank().get(rank).offset();
      int count = call.byRank().get(rank).count();
      if (form < EXPLICIT) {
        boolean relative = s.oneIn(2);
        s.on(rank, "seek", relative ? offset - positions[rank] : offset, relative);
        positions[rank] = offset + count * memory.elements();
      }
      s.on(rank, verb, form, offset, count, memory.id(), memory.span(count), s.between(0, 9999));
    }
  }
}
