package tutti.tests.differential;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.Group;
import mpi.MPI;
import mpi.MPIException;

/**
 * Plays a script on Tutti, as differential.c does in C: a verb here needs its counterpart there. In
 * the folder that is its argument, rank R answers each line of script.R with one of answers.R.
 */
public final class Player {
  private final List<Datatype> types =
      new ArrayList<>(
          List.of(
              MPI.BYTE,
              MPI.SHORT,
              MPI.INT,
              MPI.LONG,
              MPI.FLOAT,
              MPI.DOUBLE,
              MPI.DOUBLE_COMPLEX,
              MPI.SHORT_INT,
              MPI.DOUBLE_INT,
              MPI.INT2));
  private final int predefined = types.size();
  private final List<Group> groups = new ArrayList<>();
  private final byte[] packed = new byte[1 << 20];
  private final FilePlayer files;

  private Player(Path folder) throws MPIException {
    groups.add(MPI.COMM_WORLD.getGroup());
    files = new FilePlayer(folder, types);
  }

  public static void main(String[] args) throws IOException, MPIException {
    MPI.Init(args);
    Path folder = Path.of(args[0]);
    int rank = MPI.COMM_WORLD.getRank();
    Player player = new Player(folder);
    try (Writer answers = Files.newBufferedWriter(folder.resolve("answers." + rank))) {
      for (String text : Files.readAllLines(folder.resolve("script." + rank))) {
        Line line = new Line(text);
        player.play(line);
        answers.append(line.answer).append('\n').flush();
      }
    }
    player.forget(0);
    MPI.Finalize();
  }

  private void play(Line l) throws MPIException {
    switch (l.verb) {
      case "scenario" -> {
        forget(1);
        l.say(l.next());
      }
      case "dup" -> add(l, type(l).dup());
      case "struct" ->
          add(
              l,
              Datatype.createStruct(
                  l.list(),
                  l.list(),
                  IntStream.of(l.list()).mapToObj(types::get).toArray(Datatype[]::new)));
      case "contiguous", "resized", "vector", "hvector", "indexed", "hindexed" ->
          add(l, derive(l, type(l)));
      case "pack", "unpack" -> pack(l, type(l), l.next(), l.next());
      case "incl" -> add(l, group(l).incl(l.list()));
      case "excl" -> add(l, group(l).excl(l.list()));
      case "rangeincl" -> add(l, group(l).rangeIncl(triplets(l)));
      case "rangeexcl" -> add(l, group(l).rangeExcl(triplets(l)));
      case "union" -> add(l, Group.union(group(l), group(l)));
      case "intersection" -> add(l, Group.intersection(group(l), group(l)));
      case "difference" -> add(l, Group.difference(group(l), group(l)));
      case "relate" -> relate(l, group(l), group(l));
      case "open", "close", "view", "seek", "write", "read" -> files.play(l);
      default -> new TopologyPlayer(l, groups.get(0)).play();
    }
  }

  private void forget(int groupsKept) throws MPIException {
    while (types.size() > predefined) {
      types.remove(types.size() - 1).free();
    }
    while (groups.size() > groupsKept) {
      groups.remove(groups.size() - 1).free();
    }
  }

  private Datatype type(Line l) {
    return types.get(l.next());
  }

  private static Datatype derive(Line l, Datatype old) throws MPIException {
    return switch (l.verb) {
      case "contiguous" -> Datatype.createContiguous(l.next(), old);
      case "resized" -> Datatype.createResized(old, l.next(), l.next());
      case "vector" -> Datatype.createVector(l.next(), l.next(), l.next(), old);
      case "hvector" -> Datatype.createHVector(l.next(), l.next(), l.next(), old);
      case "indexed" -> Datatype.createIndexed(l.list(), l.list(), old);
      default -> Datatype.createHIndexed(l.list(), l.list(), old);
    };
  }

  /** The standard gives a type without entries no true bounds. */
  private void add(Line l, Datatype type) throws MPIException {
    types.add(type);
    type.commit();
    l.say(type.getSize(), type.getLb(), type.getExtent());
    if (type.getSize() > 0) {
      l.say(type.getTrueLb(), type.getTrueExtent());
    }
  }

  /** The buffer starts in the middle of its array, so that a type may reach either way. */
  private void pack(Line l, Datatype type, int count, int reach) throws MPIException {
    byte[] memory = Line.noise(2 * reach, 1);
    Object middle = MPI.slice(memory, reach);
    int position;
    if (l.verb.equals("pack")) {
      position = MPI.COMM_SELF.pack(middle, count, type, packed, 0);
      l.sayDigest(packed, position);
    } else {
      position = MPI.COMM_SELF.unpack(Line.noise(reach, 2), 0, middle, count, type);
      l.sayDigest(memory, memory.length);
    }
    l.say(position);
  }

  private Group group(Line l) {
    return groups.get(l.next());
  }

  private static int[][] triplets(Line l) {
    return IntStream.range(0, l.next() / 3)
        .mapToObj(i -> new int[] {l.next(), l.next(), l.next()})
        .toArray(int[][]::new);
  }

  private void add(Line l, Group group) throws MPIException {
    groups.add(group);
    l.sayRank(group.getRank());
    sayTranslation(l, group, groups.get(0));
  }

  private static void relate(Line l, Group a, Group b) throws MPIException {
    l.say(List.of(MPI.IDENT, MPI.SIMILAR, MPI.UNEQUAL).indexOf(Group.compare(a, b)));
    sayTranslation(l, a, b);
  }

  static void sayTranslation(Line l, Group from, Group to) throws MPIException {
    int[] all = IntStream.range(0, from.getSize()).toArray();
    IntStream.of(Group.translateRanks(from, all, to)).forEach(l::sayRank);
  }
}
