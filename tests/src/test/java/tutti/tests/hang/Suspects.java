package tutti.tests.hang;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static mpi.MPI.COMM_WORLD;
import static mpi.MPI.INT;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/**
 * Ranks, mostly two, that poll, or wait beside other threads. The arguments are a scene and the
 * file that takes standard error, in which a rank looks for the report before it lets the job go
 * on.
 */
public final class Suspects {
  private static final int[] VALUE = new int[1];

  /** Longer than the limit of scene "search". */
  private static final long PHASE_NANOS = 4_500_000_000L;

  private static volatile boolean released;
  private static final AtomicLong STEPS = new AtomicLong();

  private final Path errors;
  private final int rank;
  private final int peer;
  private int reports;

  private Suspects(Path errors) throws MPIException {
    this.errors = errors;
    rank = COMM_WORLD.getRank();
    peer = (rank + 1) % COMM_WORLD.getSize();
  }

  /** Stands for the class in which a program wraps MPI. */
  private static final class Comms {
    static void receive(int from, int tag) throws MPIException {
      COMM_WORLD.recv(new int[1], 1, INT, from, tag);
    }
  }

  public static void main(String[] args) throws Exception {
    MPI.InitThread(args, args[0].equals("single") ? MPI.THREAD_SINGLE : MPI.THREAD_MULTIPLE);
    Suspects job = new Suspects(Path.of(args.length > 1 ? args[1] : ""));
    switch (args[0]) {
      case "reported" -> {
        job.polls();
        job.scheduledThreads();
        job.heartbeat();
      }
      case "computing" -> job.computingPeer();
      case "ring" -> job.ring();
      case "virtual" -> job.virtualThread();
      case "search" -> {
        job.search(20_000);
        job.search(5_000_000);
        job.pollForWorker();
      }
      case "endless" -> job.pollUntilReleased();
      case "idlePool" -> {
        Executors.newCachedThreadPool().submit(() -> 0).get();
        Comms.receive(job.peer, 1);
      }
      case "single" -> {
        var unused =
            Executors.newSingleThreadScheduledExecutor().scheduleAtFixedRate(() -> {}, 1, 1, HOURS);
        Comms.receive(job.peer, 1);
      }
      default -> throw new IllegalArgumentException(args[0]);
    }
    MPI.Finalize();
  }

  private boolean isReported() throws Exception {
    return Files.readAllLines(errors).stream().filter(it -> it.startsWith(Hangs.LAST_WORDS)).count()
        > reports;
  }

  /** Returns a task that sleeps until the next report is out, and then does something. */
  private FutureTask<Void> afterReport(Callable<?> action) {
    return new FutureTask<>(
        () -> {
          while (!isReported()) {
            Thread.sleep(200);
          }
          action.call();
          return null;
        });
  }

  private Void send() throws MPIException {
    COMM_WORLD.send(VALUE, 1, INT, peer, 1);
    return null;
  }

  private void next(FutureTask<Void> task) throws Exception {
    task.get();
    reports++;
    released = false;
    COMM_WORLD.barrier();
  }

  private void polls() throws Exception {
    FutureTask<Void> task = afterReport(this::send);
    new Thread(task).start();
    pollUntilReleased();
    next(task);
  }

  /** Rank 0 spins on a probe, and rank 1 sleeps between tests of a null and a pending request. */
  private void pollUntilReleased() throws Exception {
    if (rank == 0) {
      while (COMM_WORLD.iProbe(peer, 1) == null) {
        Thread.onSpinWait();
      }
      Comms.receive(peer, 1);
      return;
    }
    Request request = COMM_WORLD.iRecv(MPI.newIntBuffer(1), 1, INT, peer, 1);
    while (!MPI.REQUEST_NULL.test() || !request.test()) {
      Thread.sleep(5);
    }
  }

  private void scheduledThreads() throws Exception {
    ScheduledExecutorService executor = Executors.newSingleThreadScheduledExecutor();
    var unused = executor.scheduleAtFixedRate(STEPS::incrementAndGet, 0, 50, MILLISECONDS);
    Timer timer = new Timer();
    timer.schedule(
        new TimerTask() {
          @Override
          public void run() {}
        },
        HOURS.toMillis(1));
    FutureTask<Void> task = afterReport(this::send);
    new Thread(task).start();
    Comms.receive(peer, 1);
    executor.shutdown();
    timer.cancel();
    next(task);
  }

  /** The main threads wait for each other, while two others exchange messages. */
  private void heartbeat() throws Exception {
    FutureTask<Void> task =
        new FutureTask<>(
            () -> {
              int[] done = {0};
              while (done[0] == 0) {
                Thread.sleep(100);
                done[0] = isReported() ? 1 : 0;
                COMM_WORLD.allReduce(done, 1, INT, MPI.MAX);
              }
              return send();
            });
    new Thread(task).start();
    Comms.receive(peer, 1);
    next(task);
  }

  private void ring() throws Exception {
    int previous = Math.floorMod(rank - 1, COMM_WORLD.getSize());
    FutureTask<Void> task =
        afterReport(
            () -> {
              COMM_WORLD.send(VALUE, 1, INT, previous, 1);
              return null;
            });
    new Thread(task).start();
    Comms.receive(peer, 1);
    next(task);
  }

  private void computingPeer() throws Exception {
    FutureTask<Void> task = afterReport(() -> released = true);
    new Thread(task).start();
    while (rank == 1 && !released) {
      STEPS.incrementAndGet();
    }
    COMM_WORLD.barrier();
    next(task);
  }

  /** Nothing lists the virtual thread that will release the ranks. Then another polls. */
  private void virtualThread() throws Exception {
    ExecutorService executor =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    FutureTask<Void> task = afterReport(this::send);
    executor.execute(task);
    Comms.receive(peer, 1);
    next(task);
    executor
        .submit(
            () -> {
              polls();
              return null;
            })
        .get();
  }

  private static void compute(long nanos) {
    for (long end = System.nanoTime() + nanos; System.nanoTime() < end; ) {
      STEPS.incrementAndGet();
    }
  }

  /** Both ranks compute in steps of so many nanoseconds, and look for a signal that never comes. */
  private void search(long step) throws MPIException {
    COMM_WORLD.barrier();
    for (long end = System.nanoTime() + PHASE_NANOS; System.nanoTime() < end; ) {
      compute(step);
      if (COMM_WORLD.iProbe(peer, 1) != null) {
        throw new AssertionError("a message came");
      }
    }
  }

  /** The main threads only poll, while one rank has a worker. */
  private void pollForWorker() throws Exception {
    COMM_WORLD.barrier();
    FutureTask<Void> worker =
        new FutureTask<>(
            () -> {
              compute(PHASE_NANOS);
              return send();
            });
    if (rank == 0) {
      new Thread(worker).start();
    }
    pollUntilReleased();
    if (rank == 1) {
      send();
    }
  }
}
