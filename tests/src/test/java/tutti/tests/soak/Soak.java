package tutti.tests.soak;

import java.nio.IntBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;

/**
 * The program of scripts/soak: {@code Soak SECONDS SEED}. It runs epochs until the time is up. In
 * each, several threads make random traffic, then some ranks run far ahead of the others, and then
 * every rank measures its memory. The seed fixes all calls, though not how the threads interleave.
 */
public final class Soak {
  private static final int THREADS = 3;
  private static final int ROUNDS_OF_AN_EPOCH = 8;
  private static final long MILLIS_BETWEEN_COLLECTIONS = 700;
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final Duration BETWEEN_REPORTS = Duration.ofSeconds(30);

  private final Intracomm world = MPI.COMM_WORLD;
  private final SplittableRandom dice;
  private final Watchdog watchdog;
  private final List<Worker> workers = new ArrayList<>();
  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);
  private final Flatness flatness = new Flatness();

  private Soak(long seed, Watchdog watchdog, Consumer<IntBuffer> fault) throws MPIException {
    this.dice = new SplittableRandom(seed);
    this.watchdog = watchdog;
    for (int thread = 0; thread < THREADS; thread++) {
      workers.add(new Worker(world.dup(), dice.split(), watchdog, fault));
    }
  }

  public static void main(String[] args) throws MPIException {
    Duration time = Duration.ofSeconds(Long.parseLong(args[0]));
    run(time, Long.parseLong(args[1]), PATIENCE, received -> {});
  }

  /**
   * Runs the soak, and ends the process at the first thing wrong.
   *
   * @param fault sees each result before it is checked, so that tests can plant faults
   */
  static void run(Duration time, long seed, Duration patience, Consumer<IntBuffer> fault)
      throws MPIException {
    MPI.InitThread(new String[0], MPI.THREAD_MULTIPLE);
    Watchdog watchdog = Watchdog.start(seed, MPI.COMM_WORLD.getRank(), patience);
    ScheduledExecutorService collector = Executors.newSingleThreadScheduledExecutor();
    try {
      Future<?> collections =
          collector.scheduleWithFixedDelay(
              System::gc, 0, MILLIS_BETWEEN_COLLECTIONS, TimeUnit.MILLISECONDS);
      new Soak(seed, watchdog, fault).runFor(time);
      collections.cancel(false);
      watchdog.begin("Finalize");
      MPI.Finalize();
    } catch (Exception | Error e) {
      watchdog.fail(e);
    }
    collector.shutdown();
  }

  private void runFor(Duration time) throws MPIException, InterruptedException, ExecutionException {
    long start = System.nanoTime();
    Duration nextReport = BETWEEN_REPORTS;
    boolean[] more = {true};
    int epochs = 0;
    for (; more[0]; epochs++) {
      runEpoch(epochs);
      Duration passed = Duration.ofNanos(System.nanoTime() - start);
      if (passed.compareTo(nextReport) >= 0) {
        nextReport = passed.plus(BETWEEN_REPORTS);
        say(passed.toSeconds() + " s, epoch " + epochs + ", rank 0 has " + flatness.latest());
      }
      more[0] = passed.compareTo(time) < 0 || !flatness.hasEnough();
      world.bcast(more, 1, MPI.BOOLEAN, 0);
    }
    threads.shutdown();
    long[] checked = {0};
    for (Worker worker : workers) {
      checked[0] += worker.retire();
    }
    world.allReduce(checked, 1, MPI.LONG, MPI.SUM);
    say(epochs + " epochs, " + checked[0] + " results of random calls, all right");
    judgeMemory();
  }

  private void runEpoch(int epoch) throws MPIException, InterruptedException, ExecutionException {
    watchdog.enter(epoch);
    List<Future<?>> running = new ArrayList<>();
    for (Worker worker : workers) {
      running.add(threads.submit(() -> worker.run(ROUNDS_OF_AN_EPOCH)));
    }
    for (Future<?> thread : running) {
      thread.get();
    }
    RunAhead burst = RunAhead.draw(dice, world.getSize());
    watchdog.begin(burst);
    burst.run(world);
    watchdog.begin("measuring memory");
    flatness.add(Gauge.readAll());
  }

  private void judgeMemory() throws MPIException {
    for (Gauge gauge : Gauge.values()) {
      long[] most = {flatness.growth(gauge)};
      world.allReduce(most, 1, MPI.LONG, MPI.MAX);
      say("most growth on a rank after the warm-up: " + gauge.describeGrowth(most[0]));
    }
    flatness.check();
    world.barrier();
    say("memory is flat");
  }

  private void say(String line) throws MPIException {
    if (world.getRank() == 0) {
      System.out.println("soak: " + line);
    }
  }
}
