package tutti.internal.testjob;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintStream;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import mpi.MPI;
import mpi.MPIException;
import org.jspecify.annotations.Nullable;

/** The main class of a rank. It runs the tests that the test JVM sends, on its main thread. */
public final class Rank {
  /** How long a rank may take to finalise and exit once the test JVM has disconnected. */
  static final long EXIT_MILLIS = 10_000;

  /**
   * After this, a rank starts without the others, so that a hang report can say what keeps them.
   */
  private static final long START_SECONDS = 15;

  private static @Nullable Rank current;

  private final Connection connection;
  private final BlockingQueue<Optional<Request>> requests = new LinkedBlockingQueue<>();
  private final Properties startProperties = (Properties) System.getProperties().clone();
  private final Set<Throwable> failures = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Semaphore starts = new Semaphore(0);
  private volatile boolean busy = true;
  private int rank;
  private int size;
  private int successes;
  private boolean skipped;
  private boolean started;

  private Rank(Connection connection) {
    this.connection = connection;
  }

  /** Takes the path of the test JVM's socket. */
  public static void main(String[] args) throws Exception {
    Path socket = Path.of(args[0]);
    try {
      current = new Rank(new Connection(SocketChannel.open(UnixDomainSocketAddress.of(socket))));
    } catch (IOException testJvmIsGone) {
      Job.delete(socket);
      throw testJvmIsGone;
    }
    Rank self = current;
    Connection.daemon(() -> self.receiveRequests(socket)).start();
    self.serve();
    // Tests may have left threads running.
    System.exit(0);
  }

  public static boolean isThisProcess() {
    return current != null;
  }

  public static int size() {
    return Objects.requireNonNull(current).size;
  }

  /**
   * Waits, once for each test, until the framework has started on all ranks. On a busy host that
   * takes some ranks seconds longer than others, which a wait in MPI would report as a hang.
   */
  public static void awaitStart() {
    Rank self = Objects.requireNonNull(current);
    if (!self.started) {
      self.started = true;
      self.connection.send(new Event.Ready());
      try {
        var unused = self.starts.tryAcquire(START_SECONDS, TimeUnit.SECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Tells the test JVM at once, unless it has been told of this failure. */
  public static void reportFailure(Throwable thrown) {
    Rank self = Objects.requireNonNull(current);
    if (self.failures.add(thrown)) {
      self.connection.send(new Event.Failed(self.rank, ThrowableCopy.of(thrown)));
    }
  }

  public static void reportSkip(Throwable reason) {
    Rank self = Objects.requireNonNull(current);
    self.skipped = true;
    self.connection.send(new Event.Skipped(self.rank, String.valueOf(reason.getMessage())));
  }

  public static void reportSuccess() {
    Objects.requireNonNull(current).successes++;
  }

  /** Ends the process when the test JVM disconnects, which it also does by being killed. */
  private void receiveRequests(Path socket) {
    try {
      for (Object message; (message = connection.receive()) != null; ) {
        if (message instanceof Request request) {
          busy = true;
          requests.add(Optional.of(request));
        } else {
          starts.release();
        }
      }
      Job.delete(socket);
      if (!busy) {
        requests.add(Optional.empty());
        Thread.sleep(EXIT_MILLIS);
      }
    } catch (InterruptedException | RuntimeException e) {
      Thread.currentThread().getThreadGroup().uncaughtException(Thread.currentThread(), e);
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  private void serve() throws MPIException {
    MPI.InitThread(new String[0], MPI.THREAD_MULTIPLE);
    rank = MPI.COMM_WORLD.getRank();
    size = MPI.COMM_WORLD.getSize();
    Leftovers leftovers = new Leftovers();
    PrintStream realOut = System.out;
    PrintStream realErr = System.err;
    // Through the socket, a test's output reaches the test JVM before its result does.
    LineSender out = new LineSender(line -> connection.send(new Event.Printed(rank, false, line)));
    LineSender err = new LineSender(line -> connection.send(new Event.Printed(rank, true, line)));
    for (Request request; (request = nextRequest()) != null; ) {
      System.setOut(new PrintStream(out, true, UTF_8));
      System.setErr(new PrintStream(err, true, UTF_8));
      run(request);
      out.finish();
      err.finish();
      connection.send(new Event.Finished(rank));
      String leftover = leftovers.clear();
      busy = false;
      connection.send(new Event.Idle(rank, leftover));
    }
    System.setOut(realOut);
    System.setErr(realErr);
    if (!MPI.isFinalized()) {
      leftovers.close();
      MPI.Finalize();
    }
  }

  private @Nullable Request nextRequest() {
    while (true) {
      try {
        return requests.take().orElse(null);
      } catch (InterruptedException leftByTheLastTest) {
        // The next test starts without it.
      }
    }
  }

  private void run(Request request) {
    // This JVM's own properties, such as its class path, outrank the test JVM's.
    Properties properties = new Properties();
    properties.putAll(request.properties());
    properties.putAll(startProperties);
    System.setProperties(properties);
    failures.clear();
    successes = 0;
    skipped = false;
    started = false;
    starts.drainPermits();
    try {
      request.test().run();
    } catch (Throwable thrown) {
      reportFailure(thrown);
    }
    if (failures.isEmpty() && !skipped && successes != 1) {
      reportFailure(
          new IllegalStateException(
              "the rank found "
                  + successes
                  + " tests for "
                  + request.test()
                  + ", not one; @MpiTest needs the same data on all ranks, and no @Factory"));
    }
    // The other ranks count on this one, even if its framework gave up early.
    awaitStart();
  }
}
