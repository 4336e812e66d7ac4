package tutti.tests.transport;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static tutti.tests.transport.World.NEXT;
import static tutti.tests.transport.World.PREVIOUS;
import static tutti.tests.transport.World.RANK;
import static tutti.tests.transport.World.SIZE;
import static tutti.tests.transport.World.WORLD;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import mpi.MPI;
import tutti.tests.launch.Case;

/** A receiver keeps little of what it has not asked for, unless the program needs it to. */
final class Queues {
  private static final long MOST_GROWTH_MIB = 100;

  /**
   * A sender's limit doubles while its receiver takes nothing, as when that has no core. So a pause
   * allows up to half a MiB for each millisecond, which UCX holds in five times the memory.
   */
  private static final long MIB_PER_MILLISECOND_OF_PAUSE = 3;

  /** A message over TCP takes many times as long, so fewer are sent. */
  private static final boolean ACROSS_HOSTS = Setup.ofJob() == Setup.MIXED;

  /** Over UCX, a sender hears of its receiver's progress once in about so many messages. */
  private static final int MESSAGES_PER_MARKER = 170;

  private Queues() {}

  /** Fast senders, and a slow receiver that also looks out for a message to stop. */
  @Case
  static void flood() throws Exception {
    int[] message = new int[275];
    int[] next = new int[SIZE];
    int total = ACROSS_HOSTS ? 100_000 : 300_000;
    // The first message from another host needs a connection, which would be a long pause.
    WORLD.sendRecvReplace(message, 1, MPI.INT, NEXT, 2, PREVIOUS, 2);
    long before = peakKibibytes();
    long[] receivedAt = new long[MESSAGES_PER_MARKER * (SIZE - 1)];
    long[] longestPause = {0};
    WORLD.barrier();
    Arrays.fill(receivedAt, System.nanoTime());
    for (int i = 0; RANK != 0 && i < total / (SIZE - 1); i++) {
      message[0] = i;
      WORLD.send(message, message.length, MPI.INT, 0, 0);
    }
    for (int i = 0; RANK == 0 && i < total; i++) {
      int sender = 1 + i % (SIZE - 1);
      WORLD.iProbe(sender, 1);
      WORLD.recv(message, message.length, MPI.INT, sender, 0);
      assertEquals(message[0], next[sender]++);
      long now = System.nanoTime();
      longestPause[0] = Math.max(longestPause[0], now - receivedAt[i % receivedAt.length]);
      receivedAt[i % receivedAt.length] = now;
      while (System.nanoTime() - now < 10_000) {
        Thread.onSpinWait();
      }
    }
    long grown = (peakKibibytes() - before) >> 10;
    // On one host a sender maps the receiver's buffers, so it grows with the receiver's pauses too.
    WORLD.bcast(longestPause, 1, MPI.LONG, 0);
    long millis = longestPause[0] / 1_000_000;
    assertTrue(
        grown < MOST_GROWTH_MIB + MIB_PER_MILLISECOND_OF_PAUSE * millis,
        "grew by " + grown + " MiB, with a longest pause of " + millis + " ms");
  }

  private static long peakKibibytes() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(line -> line.startsWith("VmHWM"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .findFirst()
        .orElseThrow();
  }

  @Case
  static void sendAllFirst() throws Exception {
    int[] message = new int[250];
    int count = ACROSS_HOSTS ? 30_000 : 200_000;
    for (int i = 0; i < count; i++) {
      message[0] = i;
      WORLD.send(message, message.length, MPI.INT, NEXT, 0);
    }
    for (int i = 0; i < count; i++) {
      WORLD.recv(message, message.length, MPI.INT, PREVIOUS, 0);
      assertEquals(message[0], i);
    }
  }
}
