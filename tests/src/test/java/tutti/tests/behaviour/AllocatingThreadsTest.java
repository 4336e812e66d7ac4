package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static tutti.tests.behaviour.World.PEER;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.WORLD;
import static tutti.tests.behaviour.World.committed;

import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.DoubleBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import mpi.Datatype;
import mpi.File;
import mpi.MPI;
import mpi.Request;
import mpi.Win;
import org.testng.SkipException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.internal.memory.Memory;
import tutti.tests.launch.Case;
import tutti.tests.launch.Cases;
import tutti.tests.launch.Job;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Peers;

/** Calls on arrays give no other thread an OutOfMemoryError while the heap has room. */
public class AllocatingThreadsTest {
  private static final Path OWN_JDK = Path.of(System.getProperty("java.home"));
  private static final int COUNT = 1 << 19;

  /**
   * From JDK 25 a pin queues behind threads that wait to collect, so many would make a job crawl.
   */
  private static final int THREADS = Runtime.version().feature() < 25 ? 32 : 4;

  private static final Duration EACH_CASE = Duration.ofMillis(500);

  /** An allocation fails when it is turned away once more than this. */
  private static final int HARMLESS_DELAYS = 3;

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from removing the allocations.
  private static volatile Object garbage;

  @DataProvider
  Object[] collectors() {
    return Stream.of("Serial", "Parallel", "G1", "Shenandoah", "Z").toArray();
  }

  @Test(dataProvider = "collectors", groups = "full")
  public void onThisJdk(String collector) {
    everyKindOfCall(OWN_JDK, collector);
  }

  @Test(dataProvider = "collectors", groups = "full")
  public void onJdk25(String collector) throws IOException {
    everyKindOfCall(Peers.jdk(25), collector);
  }

  @Test(dataProvider = "collectors")
  public void oneAllocatingThreadKeepsItsPins(String collector) {
    launch(OWN_JDK, collector, OneThread.class).singleton().runCases();
  }

  /** With more ranks than cores, a whole cycle can pass while a thread waits for its core. */
  @Test(groups = "full")
  public void cyclesOfZgcEndNoPins() {
    launch(OWN_JDK, "Z", PinsStay.class)
        .jvmOption("-XX:ZCollectionInterval=0.001", "-Xmx32m")
        .ranks(6)
        .runCases();
  }

  @Test(groups = "full")
  public void aCollectorThatIsTurnedOffAgainDoesNotCount() {
    launch(OWN_JDK, "Z", PinsEnd.class)
        .jvmOption("-XX:-UseZGC", "-XX:+UseSerialGC", "-Xmn2m")
        .singleton()
        .runCases();
  }

  private static void everyKindOfCall(Path jdk, String collector) {
    run(launch(jdk, collector, Collectives.class, Others.class).parameter("coll", "^hcoll"));
    run(launch(jdk, collector, Collectives.class));
  }

  /** The error takes bad luck, so this also counts its cause: collections that a pin held off. */
  private static void run(Launch launch) {
    String log = launch.jvmOptionOnRank(0, "-Xlog:gc").runCases().stdout();
    assertTrue(log.contains("GC(0)"), log);
    long heldOff = log.lines().filter(line -> line.contains("GCLocker Initiated GC")).count();
    assertTrue(heldOff <= HARMLESS_DELAYS, heldOff + " collections were held off");
  }

  /** A small young generation makes collections frequent. */
  private static Launch launch(Path jdk, String collector, Class<?>... topics) {
    String option = "-XX:+Use" + collector + "GC";
    List<String> trial = List.of(jdk.resolve("bin/java").toString(), option, "-version");
    if (Job.run(trial, Map.of(), Duration.ofMinutes(1)).stderr().contains("not supported")) {
      throw new SkipException(jdk + " was built without " + option);
    }
    Launch launch = Topics.launch(topics).javaHome(jdk).withoutJvmDefaults();
    if (!collector.equals("Z") && !collector.equals("Shenandoah")) {
      launch.jvmOption("-Xmn2m");
    }
    return launch.jvmOption(option, "-Xmx256m", "-XX:TieredStopAtLevel=1");
  }

  /** Repeats a call while threads of rank 0 allocate. */
  private static void whileAllocating(Cases.Body call) throws Exception {
    // The JDK pins too, as it inflates the classes that a first call loads.
    call.run();
    int[] more = {1};
    WORLD.allReduce(more, 1, MPI.INT, MPI.MIN);
    AtomicBoolean done = new AtomicBoolean();
    AtomicLong errors = new AtomicLong();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; RANK == 0 && i < THREADS; i++) {
      threads.add(new Thread(() -> allocateUntil(done, errors)));
    }
    threads.forEach(Thread::start);
    long start = System.nanoTime();
    while (more[0] == 1) {
      call.run();
      more[0] = System.nanoTime() - start < EACH_CASE.toNanos() ? 1 : 0;
      WORLD.allReduce(more, 1, MPI.INT, MPI.MIN);
    }
    done.set(true);
    for (Thread thread : threads) {
      thread.join();
    }
    assertEquals(errors.get(), 0, "false OutOfMemoryErrors");
  }

  private static void allocateUntil(AtomicBoolean done, AtomicLong errors) {
    while (!done.get()) {
      try {
        garbage = new byte[64 << 10];
      } catch (OutOfMemoryError e) {
        errors.incrementAndGet();
      }
    }
  }

  static final class Collectives {
    @Case
    static void allReduce() throws Exception {
      double[] mine = new double[COUNT];
      double[] sums = new double[COUNT];
      whileAllocating(() -> WORLD.allReduce(mine, sums, COUNT, MPI.DOUBLE, MPI.SUM));
    }
  }

  static final class Others {
    private static void exchange(int count, Datatype type) throws Exception {
      double[] out = new double[COUNT];
      double[] in = new double[COUNT];
      whileAllocating(
          () -> {
            Request receive = WORLD.iRecv(in, count, type, PEER, 0);
            WORLD.send(out, count, type, PEER, 0);
            receive.waitFor();
          });
    }

    @Case
    static void contiguousMessages() throws Exception {
      exchange(COUNT, MPI.DOUBLE);
    }

    @Case
    static void messagesWithGaps() throws Exception {
      Datatype column = committed(Datatype.createVector(COUNT / 4, 1, 4, MPI.DOUBLE));
      exchange(1, column);
      column.free();
    }

    @Case
    static void windows() throws Exception {
      DoubleBuffer mine = DoubleBuffer.allocate(COUNT);
      Win win = new Win(MPI.newDoubleBuffer(COUNT), COUNT, 1, null, WORLD);
      whileAllocating(
          () -> {
            win.lock(MPI.LOCK_EXCLUSIVE, PEER, 0);
            win.put(mine, COUNT, MPI.DOUBLE, PEER, 0, COUNT, MPI.DOUBLE);
            win.flush(PEER);
            win.get(mine, COUNT, MPI.DOUBLE, PEER, 0, COUNT, MPI.DOUBLE);
            win.unlock(PEER);
          });
      win.free();
    }

    @Case
    static void files() throws Exception {
      int[] mine = new int[COUNT];
      File file = Scratch.holding(new int[0]);
      Scratch.stripe(file, 64);
      whileAllocating(
          () -> {
            file.writeAtAll(0, mine, COUNT, MPI.INT);
            file.readAt(0, mine, COUNT, MPI.INT);
          });
      file.close();
    }
  }

  static final class PinsStay {
    @Case
    static void underConstantCollection() {
      double[] source = new double[64];
      long end = System.nanoTime() + Duration.ofSeconds(5).toNanos();
      while (System.nanoTime() < end) {
        Memory.copy(source, 0, new double[source.length], 0, 8L * source.length);
      }
      assertTrue(Memory.pinsArrays());
    }
  }

  static final class PinsEnd {
    @Case
    static void onceOtherThreadsAllocate() throws Exception {
      double[] from = new double[COUNT];
      double[] to = new double[COUNT];
      for (int i = 0; i < 40 && Memory.pinsArrays(); i++) {
        whileAllocating(() -> Memory.copy(from, 0, to, 0, 8L * COUNT));
      }
      assertEquals(Memory.pinsArrays(), Runtime.version().feature() >= 25);
    }
  }

  static final class OneThread {
    private static long collections() {
      return ManagementFactory.getGarbageCollectorMXBeans().stream()
          .mapToLong(GarbageCollectorMXBean::getCollectionCount)
          .sum();
    }

    /** Arrays this large also start concurrent cycles, whose pauses fall inside pins. */
    @Case
    static void collectionsBetweenCallsEndNothing() {
      double[] source = new double[COUNT];
      while (collections() < 20) {
        Memory.copy(source, 0, new double[COUNT], 0, 8L * COUNT);
      }
      assertTrue(Memory.pinsArrays());
    }
  }
}
