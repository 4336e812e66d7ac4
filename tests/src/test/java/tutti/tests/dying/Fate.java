package tutti.tests.dying;

import static mpi.MPI.COMM_WORLD;

import java.io.File;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import mpi.MPI;
import mpi.MPIException;

/**
 * A program whose last rank meets the fate named, while rank 0 waits in MPI and any others compute.
 * Its arguments are the fate, the pid of the launcher's parent, and a folder in which each rank
 * leaves a file named after its pid.
 */
enum Fate {
  ABORT_0,
  ABORT_256,
  ABORT_WITH_STREAMS_LOCKED,
  ABORT_WITH_STDERR_FULL,
  FATAL_ERROR,
  UNCAUGHT,
  UNCAUGHT_WITH_STUCK_HANDLER,
  OUT_OF_MEMORY,
  KILLED,
  TERMINATED,
  INTERRUPTED,
  CTRL_C,
  LAUNCHER_KILLED,
  PARENT_KILLED,
  EXIT_0,
  EXIT_7,
  MAIN_RETURNS,
  TERMINATED_WHILE_EXITING,
  /** Not a failure: every rank finalises in a shutdown hook, the last after the others. */
  SLOW_HOOK_FINALISES;

  static final String COMPLAINT = "the program gave up";

  private static final Runnable FOR_EVER = new Semaphore(0)::acquireUninterruptibly;
  private static volatile Object[] hoard;

  public static void main(String[] args) throws Exception {
    Fate fate = valueOf(args[0]);
    if (fate == UNCAUGHT_WITH_STUCK_HANDLER) {
      Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> FOR_EVER.run());
    }
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    new File(args[2], Long.toString(ProcessHandle.current().pid())).createNewFile();
    int rank = COMM_WORLD.getRank();
    boolean last = rank == COMM_WORLD.getSize() - 1;
    if (fate == SLOW_HOOK_FINALISES) {
      hook(() -> finaliseAfter(last ? 4000 : 0));
      return;
    }
    if (!last || !(fate == EXIT_0 || fate == EXIT_7 || fate == MAIN_RETURNS)) {
      hook(FOR_EVER);
      hook(Fate::awaitMessage);
    }
    COMM_WORLD.barrier();
    if (last) {
      fate.happen(Long.parseLong(args[1]));
    } else if (rank == 0) {
      awaitMessage();
    } else {
      while (hoard == null) {
        Thread.onSpinWait();
      }
    }
  }

  private void happen(long tester) throws Exception {
    ProcessHandle self = ProcessHandle.current();
    switch (this) {
      case ABORT_0 -> COMM_WORLD.abort(0);
      case ABORT_256 -> COMM_WORLD.abort(256);
      case ABORT_WITH_STREAMS_LOCKED -> {
        lockStreams();
        COMM_WORLD.abort(9);
      }
      case ABORT_WITH_STDERR_FULL -> {
        new Thread(() -> System.err.write(new byte[1 << 20], 0, 1 << 20)).start();
        Thread.sleep(200);
        COMM_WORLD.abort(9);
      }
      case FATAL_ERROR -> COMM_WORLD.send(null, 0, MPI.INT, 17, 0);
      case UNCAUGHT, UNCAUGHT_WITH_STUCK_HANDLER -> {
        new Thread(Fate::awaitMessage).start();
        throw new IllegalStateException(COMPLAINT);
      }
      case OUT_OF_MEMORY -> {
        new Thread(FOR_EVER).start();
        while (true) {
          hoard = new Object[] {hoard, new long[32]};
        }
      }
      case KILLED -> signal("KILL", self);
      case TERMINATED -> signal("TERM", self);
      case INTERRUPTED -> signal("INT", self);
      case CTRL_C -> signal("INT", childOf(tester));
      case LAUNCHER_KILLED -> signal("KILL", childOf(tester));
      case PARENT_KILLED -> signal("KILL", belowTester(self.parent().orElseThrow(), tester));
      case EXIT_0 -> System.exit(0);
      case EXIT_7 -> System.exit(7);
      case TERMINATED_WHILE_EXITING -> {
        hook(() -> signal("TERM", self));
        System.exit(0);
      }
      case MAIN_RETURNS, SLOW_HOOK_FINALISES -> {}
    }
  }

  private static void hook(Runnable body) {
    Runtime.getRuntime().addShutdownHook(new Thread(body));
  }

  private static void awaitMessage() {
    try {
      COMM_WORLD.recv(null, 0, MPI.INT, MPI.ANY_SOURCE, 0);
    } catch (MPIException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void finaliseAfter(long millis) {
    try {
      Thread.sleep(millis);
      MPI.Finalize();
    } catch (InterruptedException | MPIException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Leaves a thread inside a print to each stream, as a full pipe or a deadlock would. */
  private static void lockStreams() throws InterruptedException {
    CountDownLatch locked = new CountDownLatch(2);
    Object endless =
        new Object() {
          @Override
          public String toString() {
            locked.countDown();
            FOR_EVER.run();
            return "";
          }
        };
    new Thread(() -> System.out.printf("%s", endless)).start();
    new Thread(() -> System.err.printf("%s", endless)).start();
    locked.await();
  }

  /** Returns the ancestor that the tester started, and throws if there is none. */
  private static ProcessHandle childOf(long tester) {
    ProcessHandle process = ProcessHandle.current();
    while (process.parent().orElseThrow().pid() != tester) {
      process = process.parent().orElseThrow();
    }
    return process;
  }

  private static ProcessHandle belowTester(ProcessHandle parent, long tester) {
    if (childOf(tester).equals(ProcessHandle.current())) {
      throw new IllegalStateException("the parent is no launcher");
    }
    return parent;
  }

  private static void signal(String name, ProcessHandle process) {
    try {
      new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
    FOR_EVER.run();
  }
}
