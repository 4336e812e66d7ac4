package tutti.internal.testjob;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * A launcher and its ranks, seen from the test JVM. Daemon threads turn what they send into events,
 * which the test's own thread handles, so that the framework credits output to the right test.
 */
final class Job {
  /** A socket's path holds 107 bytes, of which the names that this class adds take up to 40. */
  private static final int MAX_FOLDER_BYTES = 67;

  private final JobSpec spec;
  private final Path socket;
  private final ServerSocketChannel server;
  private final Process launcher;
  private final List<Connection> accepted = new CopyOnWriteArrayList<>();
  private final BlockingQueue<Event> events = new LinkedBlockingQueue<>(10_000);
  private volatile boolean killed;
  private boolean used;

  Job(JobSpec spec) {
    this.spec = spec;
    String temp = System.getProperty("java.io.tmpdir");
    Path parent = Path.of(temp).toAbsolutePath();
    if (parent.toString().getBytes(UTF_8).length > MAX_FOLDER_BYTES) {
      parent = Path.of("/tmp");
    }
    try {
      // The folder has mode 700, so that no other user can connect.
      socket = Files.createTempDirectory(parent, "tutti-test").resolve("socket");
      server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
    } catch (IOException e) {
      throw new UncheckedIOException("@MpiTest cannot make a socket in " + parent, e);
    }
    try {
      server.bind(UnixDomainSocketAddress.of(socket), spec.size());
      ProcessBuilder builder = new ProcessBuilder(spec.command(socket));
      // The spec has these variables' options already.
      List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
          .forEach(builder.environment()::remove);
      launcher = builder.redirectInput(new File("/dev/null")).redirectErrorStream(true).start();
    } catch (IOException e) {
      stopListening();
      throw new UncheckedIOException("@MpiTest cannot start " + JobSpec.describe(spec.size()), e);
    }
    Connection.daemon(this::acceptRanks).start();
    Connection.daemon(this::readLauncher).start();
  }

  JobSpec spec() {
    return spec;
  }

  boolean isAlive() {
    return launcher.isAlive();
  }

  /** Runs a test until its outcome is known. After a failure, ranks may still be running it. */
  Outcome run(RankTest test) throws InterruptedException {
    Request request = Request.of(test);
    if (used) {
      accepted.forEach(rank -> rank.send(request));
    }
    used = true;
    Outcome outcome = new Outcome(spec.size(), accepted::size);
    int ready = 0;
    while (!outcome.isKnown()) {
      Event event = events.poll(outcome.nanosLeft(), NANOSECONDS);
      if (event instanceof Event.Connected connected) {
        connected.connection().send(request);
      } else if (event instanceof Event.Ready) {
        if (++ready == spec.size()) {
          accepted.forEach(rank -> rank.send(new Start()));
        }
      } else if (event != null) {
        print(event);
        outcome.add(event);
      }
    }
    return outcome;
  }

  private static void print(Event event) {
    if (event instanceof Event.Printed printed) {
      String line = "[" + printed.rank() + "] " + printed.line();
      (printed.toErr() ? System.err : System.out).println(line);
    } else if (event instanceof Event.LauncherPrinted printed) {
      System.err.println(printed.line());
    } else if (event instanceof Event.Idle idle && !idle.leftover().isEmpty()) {
      System.err.printf(
          "tutti: the test left rank %s with %s, so the next one gets new ranks%n",
          idle.rank(), idle.leftover());
    }
  }

  /** Makes idle ranks finalise and exit, and busy ones halt. */
  void disconnect() {
    stopListening();
    accepted.forEach(Connection::close);
  }

  /** Ends an idle job, and shows what its ranks print as they finalise. */
  void stop() {
    disconnect();
    try {
      Event event;
      do {
        event = events.poll(Rank.EXIT_MILLIS, MILLISECONDS);
        if (event != null) {
          print(event);
        }
      } while (event != null && !(event instanceof Event.Exited));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    kill();
  }

  /** Ends the job at once, and waits until it is gone. */
  void kill() {
    killed = true;
    events.clear();
    disconnect();
    // On SIGTERM the launcher ends its ranks, and waits for them.
    launcher.toHandle().destroy();
    launcher.onExit().completeOnTimeout(launcher, Rank.EXIT_MILLIS, MILLISECONDS).join();
    launcher.destroyForcibly();
  }

  private void acceptRanks() {
    try {
      while (accepted.size() < spec.size()) {
        Connection rank = new Connection(server.accept());
        accepted.add(rank);
        post(new Event.Connected(rank));
        Connection.daemon(() -> readRank(rank)).start();
      }
    } catch (IOException ended) {
      // Ranks that could not connect exit, and the launcher reports that.
    } finally {
      stopListening();
    }
  }

  private void readRank(Connection rank) {
    try {
      for (Object event; (event = rank.receive()) != null; ) {
        post((Event) event);
      }
    } finally {
      rank.close();
      post(new Event.Disconnected());
    }
  }

  private void readLauncher() {
    try (BufferedReader lines = launcher.inputReader(UTF_8)) {
      for (String line; (line = lines.readLine()) != null; ) {
        post(new Event.LauncherPrinted(line));
      }
    } catch (IOException closedByKill) {
      // Nobody reads the rest.
    }
    post(new Event.Exited(launcher.onExit().join().exitValue()));
  }

  /** Waits while the queue is full, which slows down ranks that print faster than this JVM. */
  private void post(Event event) {
    try {
      while (!events.offer(event, 100, MILLISECONDS) && !killed) {}
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void stopListening() {
    try {
      server.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      delete(socket);
    }
  }

  /** Removes a socket and its folder, if they still exist. */
  static void delete(Path socket) {
    socket.toFile().delete();
    socket.toFile().getParentFile().delete();
  }
}
