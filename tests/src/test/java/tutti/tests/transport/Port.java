package tutti.tests.transport;

import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;
import static tutti.tests.transport.World.RANK;
import static tutti.tests.transport.World.SIZE;
import static tutti.tests.transport.World.WORLD;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import tutti.internal.pml.CommEndpoint;
import tutti.internal.pml.Completion;
import tutti.internal.pml.Transport;
import tutti.internal.progress.Progress;
import tutti.internal.runtime.MpiRuntime;
import tutti.tests.launch.Cases;

/**
 * The transport under test. A message's content follows from its tag and size. Every call but a
 * poll fails if it calls a listener.
 */
final class Port {
  /** The system property that tests the router, in place of the world's most direct transport. */
  static final String ROUTED = "tests.routed";

  /** Sizes at both sides of where a transport changes its way, and of a ring's capacity. */
  static final int[] SIZES = {
    0,
    1,
    47,
    48,
    49,
    64,
    65,
    2048,
    2049,
    4095,
    4096,
    4097,
    6143,
    6144,
    6145,
    8255,
    8256,
    8257,
    32_768,
    65_535,
    65_536,
    65_537,
    131_073,
    245_504,
    262_143,
    262_144,
    262_145,
    1 << 20,
    (3 << 20) + 1
  };

  /** One size for each way. */
  static final int[] FEW_SIZES = {0, 40, 1001, 7003, 60_005, 300_007, 600_011};

  static final long EXACT = -1;
  static final long ANY_TAG = ~CommEndpoint.TAG_BITS;
  static final long ANY_SOURCE = ~CommEndpoint.RANK_BITS;

  /** The bit that tells the two contexts of the tests apart. No communicator has either. */
  static final long OTHER_CONTEXT = 1;

  private static final long CONTEXT = 0xabc0;
  private static final long MARKER_CONTEXT = 0xabc2;
  private static final Duration PATIENCE = Duration.ofSeconds(40);
  private static final Progress PROGRESS = MpiRuntime.running().progress();
  private static final CommEndpoint CHANNEL = MpiRuntime.running().world().channel();
  private static final Transport TRANSPORT =
      Boolean.getBoolean(ROUTED) ? CHANNEL.router() : CHANNEL.transport();

  private static boolean insideCall;

  /** What one rank of a pair does. */
  interface Side {
    void run(int peer) throws Exception;
  }

  /** What a probe found. */
  record Found(long tag, long bytes, long message) {}

  private Port() {}

  /** Runs a body on every rank under the runtime's lock, and checks that it leaves no message. */
  static void onAll(Cases.Body body) throws Exception {
    locked(body);
    WORLD.barrier();
    locked(() -> assertNull(probe(CONTEXT, 0xfff0, false), "a message was left behind"));
    WORLD.barrier();
  }

  /** Has each other rank in turn play the sender, and rank 0 the receiver. */
  static void inPairs(Side sender, Side receiver) throws Exception {
    for (int rank = 1; rank < SIZE; rank++) {
      int other = rank;
      onAll(
          () -> {
            if (RANK == other || RANK == 0) {
              // A connection may need both ends to poll before it carries anything.
              mark(other - RANK);
              awaitMark(other - RANK);
              (RANK == 0 ? receiver : sender).run(other - RANK);
            }
          });
    }
  }

  static void locked(Cases.Body body) throws Exception {
    PROGRESS.enter();
    try {
      body.run();
    } finally {
      PROGRESS.leave();
    }
  }

  static long tag(int sender, int number) {
    return (long) number << CommEndpoint.TAG_SHIFT
        | (long) sender << CommEndpoint.RANK_SHIFT
        | CONTEXT;
  }

  static Transfer send(int to, int number, int bytes) {
    return send(to, tag(RANK, number), Area.of(bytes), false);
  }

  static Transfer send(int to, long tag, Area from, boolean synchronous) {
    from.fill(Area.content(tag, from.bytes));
    Transfer send = new Transfer(from, false);
    if (call(
        () -> TRANSPORT.send(to, tag, from.array(), from.at(), from.bytes, synchronous, send))) {
      send.end();
    }
    return send;
  }

  static Transfer receive(int from, int number, int room) {
    return receive(from, tag(from, number), EXACT, Area.of(room));
  }

  static Transfer receiveFromAny(int number, int room) {
    return receive(CommEndpoint.ANY, tag(0, number), ANY_SOURCE, Area.of(room));
  }

  static Transfer receive(int from, long tag, long mask, Area into) {
    Transfer receive = new Transfer(into, true);
    receive.ticket =
        call(
            () -> TRANSPORT.receive(from, tag, mask, into.array(), into.at(), into.bytes, receive));
    return receive;
  }

  static Transfer receive(Found claimed, Area into) {
    Transfer receive = new Transfer(into, true);
    run(
        () ->
            TRANSPORT.receiveMatched(
                claimed.message, into.array(), into.at(), into.bytes, receive));
    return receive;
  }

  static void cancel(Transfer receive) {
    run(() -> TRANSPORT.cancel(receive.ticket));
  }

  static Found probe(long tag, long mask, boolean claim) {
    Completion found = call(() -> TRANSPORT.probe(tag, mask, claim));
    return found == null ? null : new Found(found.tag, found.bytes, found.message);
  }

  static Found awaitProbe(long tag, long mask, boolean claim) {
    pollUntil(() -> probe(tag, mask, false) != null);
    return probe(tag, mask, claim);
  }

  /** Sends a message that arrives after all that this rank has sent to the peer. */
  static void mark(int peer) {
    send(peer, tag(RANK, 0) | MARKER_CONTEXT, Area.of(0), false).assertSent();
  }

  static void awaitMark(int peer) {
    long tag = tag(peer, 0) | MARKER_CONTEXT;
    receive(peer, tag, EXACT, Area.of(0)).assertReceived(tag, 0);
  }

  static void pollUntil(BooleanSupplier condition) {
    long start = System.nanoTime();
    for (long idle = 0; !condition.getAsBoolean(); idle = PROGRESS.waiting.advance(null, idle)) {
      assertPatient(start);
    }
  }

  static void pollOnce() {
    TRANSPORT.poll();
  }

  /** Gives what must not happen the chance to. */
  static void pollAWhile() {
    for (int i = 0; i < 300; i++) {
      pollOnce();
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // The peer may need this core.
  static void pumpUntil(BooleanSupplier condition) {
    for (long start = System.nanoTime(); !condition.getAsBoolean(); assertPatient(start)) {
      if (!call(TRANSPORT::pump)) {
        Thread.yield();
      }
    }
  }

  static boolean mayCallListeners() {
    return !insideCall;
  }

  private static void assertPatient(long start) {
    assertTrue(System.nanoTime() - start < PATIENCE.toNanos(), "gave up waiting");
  }

  private static void run(Runnable call) {
    call(
        () -> {
          call.run();
          return null;
        });
  }

  private static <T> T call(Supplier<T> call) {
    insideCall = true;
    try {
      return call.get();
    } finally {
      insideCall = false;
    }
  }
}
