package tutti.tests.behaviour;

import static mpi.MPI.INT;
import static org.testng.Assert.assertEquals;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.WORLD;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.Op;
import mpi.Prequest;
import mpi.Request;
import mpi.UserFunction;
import tutti.tests.launch.Case;
import tutti.tests.launch.Mirror;

/** Every collective between two groups, in every form, against results worked out from ranks. */
final class IntercommCollectives {
  private static final int[] NOTHING = {};

  /** Stand for the two buffers among a call's arguments. */
  private static final Object IN = new Object();

  private static final Object OUT = new Object();

  private final Sides s;
  private final String form;
  private final int n;

  private IntercommCollectives(Sides s, String form, int n) {
    this.s = s;
    this.form = form;
    this.n = n;
  }

  @Case
  static void all() throws Exception {
    Sides s = Sides.join();
    // Keeping the right operand's high bits and the left's low ones is associative, not
    // commutative.
    IntBinaryOperator ends = (left, right) -> (left & 0xff) | (right & ~0xff);
    UserFunction function =
        new UserFunction() {
          @Override
          public void call(Object in, Object inOut, int count, Datatype type) {
            int[] right = (int[]) inOut;
            Arrays.setAll(right, i -> ends.applyAsInt(((int[]) in)[i], right[i]));
          }
        };
    for (String form : new String[] {"", "i", "Init"}) {
      for (int n : new int[] {0, 3, 20_001}) {
        IntercommCollectives trial = new IntercommCollectives(s, form, n);
        trial.rooted(0);
        trial.rooted(WORLD.getSize() - 1);
        trial.toAll();
        trial.reductions(MPI.SUM, Integer::sum);
        trial.reductions(new Op(function, false), ends);
      }
    }
    s.comm().free();
  }

  private void rooted(int world) throws Exception {
    int root = s.root(world);
    boolean is = root == MPI.ROOT;
    boolean faces = root >= 0;
    int[] start = is ? data(world, n) : new int[n];
    check("bcast", NOTHING, start, is || faces ? data(world, n) : start, OUT, n, INT, root);
    int[] all = packed(peer -> data(s.world(peer), n));
    check("gather", data(RANK, n), is ? all : NOTHING, IN, n, INT, OUT, n, INT, root);
    int[] own = faces ? part(world, s.rank() * n, n) : NOTHING;
    check("scatter", data(RANK, n * s.remoteSize()), own, IN, n, INT, OUT, n, INT, root);
    int[] counts = perPeer(peer -> n * peer);
    int[] spread = spread(peer -> data(s.world(peer), counts[peer]));
    int count = n * s.rank();
    check(
        "gatherv",
        data(RANK, count),
        is ? spread : NOTHING,
        IN,
        count,
        INT,
        OUT,
        counts,
        displs(),
        INT,
        root);
    own = faces ? part(world, (s.size() - 1 - s.rank()) * slot(), count) : NOTHING;
    check(
        "scatterv",
        data(RANK, spread.length),
        own,
        IN,
        counts,
        displs(),
        INT,
        OUT,
        count,
        INT,
        root);
  }

  private void toAll() throws Exception {
    check("barrier", NOTHING, NOTHING);
    int sent = s.low() ? n : 2 * n;
    int due = s.low() ? 2 * n : n;
    check(
        "allGather",
        data(RANK, sent),
        packed(peer -> data(s.world(peer), due)),
        IN,
        sent,
        INT,
        OUT,
        due,
        INT);
    int[] blocks = packed(peer -> part(s.world(peer), s.rank() * due, due));
    check("allToAll", data(RANK, sent * s.remoteSize()), blocks, IN, sent, INT, OUT, due, INT);
    Datatype gapped = Datatype.createResized(INT, 0, 8);
    gapped.commit();
    int[] apart = IntStream.of(blocks).flatMap(value -> IntStream.of(value, 0)).toArray();
    check("allToAll", data(RANK, sent * s.remoteSize()), apart, IN, sent, INT, OUT, due, gapped);
    int[] counts = perPeer(peer -> n * peer);
    int count = n * s.rank();
    check(
        "allGatherv",
        data(RANK, count),
        spread(peer -> data(s.world(peer), counts[peer])),
        IN,
        count,
        INT,
        OUT,
        counts,
        displs(),
        INT);
    int[] out = perPeer(peer -> count);
    int[] in = data(RANK, slot() * s.remoteSize());
    blocks = spread(peer -> part(s.world(peer), (s.size() - 1 - s.rank()) * slot(), counts[peer]));
    check("allToAllv", in, blocks, IN, out, displs(), INT, OUT, counts, displs(), INT);
    int[] bytes = perPeer(peer -> 4 * displs()[peer]);
    Datatype[] types = new Datatype[s.remoteSize()];
    Arrays.fill(types, INT);
    check("allToAllw", in, blocks, IN, out, bytes, types, OUT, counts, bytes, types);
  }

  private void reductions(Op op, IntBinaryOperator model) throws Exception {
    int total = n * s.size() * s.remoteSize();
    int[] in = data(RANK, total);
    int[] result = new int[total];
    Arrays.setAll(
        result,
        i -> IntStream.of(perPeer(peer -> value(s.world(peer), i))).reduce(model).getAsInt());
    check("allReduce", in, result, IN, OUT, total, INT, op);
    for (int world : new int[] {0, WORLD.getSize() - 1}) {
      check("reduce", in, world == RANK ? result : NOTHING, IN, OUT, total, INT, op, s.root(world));
    }
    int each = total / s.size();
    int[] own = Arrays.copyOfRange(result, s.rank() * each, (s.rank() + 1) * each);
    check("reduceScatterBlock", in, own, IN, OUT, each, INT, op);
    int[] counts = new int[s.size()];
    counts[0] = n;
    counts[s.size() - 1] += total - n;
    int from = s.rank() == 0 ? 0 : n;
    check(
        "reduceScatter",
        in,
        Arrays.copyOfRange(result, from, from + counts[s.rank()]),
        IN,
        OUT,
        counts,
        INT,
        op);
  }

  private void check(String name, int[] in, int[] expected, Object... arguments) throws Exception {
    check(name, in, new int[expected.length], expected, arguments);
  }

  private void check(String name, int[] in, int[] start, int[] expected, Object... arguments)
      throws Exception {
    String call =
        form.equals("i")
            ? "i" + Character.toUpperCase(name.charAt(0)) + name.substring(1)
            : name + form;
    Method method =
        Arrays.stream(Comm.class.getMethods())
            .filter(m -> m.getName().equals(call) && m.getParameterCount() == arguments.length)
            .filter(m -> arguments.length == 0 || m.getParameterTypes()[0] == Object.class)
            .findFirst()
            .orElseThrow();
    int[] out = Arrays.copyOf(start, start.length + 1);
    try (Mirror input = Mirror.of(Arrays.copyOf(in, in.length + 1));
        Mirror output = Mirror.of(out)) {
      Object[] bound =
          Arrays.stream(arguments)
              .map(a -> a == IN ? input.buffer() : a == OUT ? output.buffer() : a)
              .toArray();
      Object request = method.invoke(s.comm(), bound);
      if (request instanceof Prequest persistent) {
        for (int run = 0; run < 2; run++) {
          persistent.start();
          persistent.waitFor();
        }
        persistent.free();
      } else if (request instanceof Request started) {
        s.comm().barrier();
        started.waitFor();
      }
      output.fetch();
    }
    assertEquals(Arrays.mismatch(out, Arrays.copyOf(expected, out.length)), -1, call + " of " + n);
  }

  private interface Block {
    int[] of(int peer);
  }

  private int[] packed(Block block) {
    return IntStream.range(0, s.remoteSize())
        .flatMap(peer -> IntStream.of(block.of(peer)))
        .toArray();
  }

  /** Lays blocks out in reverse, with gaps. */
  private int[] spread(Block block) {
    return packed(place -> Arrays.copyOf(block.of(s.remoteSize() - 1 - place), slot()));
  }

  private int[] displs() {
    return perPeer(peer -> (s.remoteSize() - 1 - peer) * slot());
  }

  private int slot() {
    return 3 * n + 1;
  }

  private int[] perPeer(IntUnaryOperator entry) {
    return IntStream.range(0, s.remoteSize()).map(entry).toArray();
  }

  private static int[] data(int world, int count) {
    return part(world, 0, count);
  }

  private static int[] part(int world, int from, int count) {
    return IntStream.range(from, from + count).map(i -> value(world, i)).toArray();
  }

  private static int value(int world, int index) {
    return (world + 1) * 1_000_003 + index;
  }
}
