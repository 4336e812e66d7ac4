package tutti.internal.file;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import tutti.internal.Failure;
import tutti.internal.operation.OperationPool;
import tutti.internal.progress.Poller;

/** This process's open files, and the thread that makes non-blocking accesses' system calls. */
public final class OpenFiles implements Poller {
  private static final long IDLE_SECONDS = 10;

  private static final int MAX_STEPS_PER_POLL = 64;

  final OperationPool operations;
  final Set<OpenFile> open = new LinkedHashSet<>();
  private final Queue<Runnable> ready = new ConcurrentLinkedQueue<>();
  private @Nullable ThreadPoolExecutor worker;
  private int accesses;
  private boolean registered;

  public OpenFiles(OperationPool operations) {
    this.operations = operations;
  }

  /** Deletes a file. It needs no lock. */
  public static void delete(String path) {
    Descriptor.delete(path);
  }

  /**
   * Registers this poller only while accesses are in flight, since a poller shortens native waits.
   */
  void accessStarted() {
    accesses++;
    if (!registered) {
      registered = true;
      operations.progress().register(this);
    }
  }

  void accessEnded() {
    accesses--;
  }

  /** Queues a step of an access for the next poll. Any thread may call this. */
  void schedule(Runnable step) {
    ready.add(step);
  }

  /** Queues work for the I/O thread, which runs it in order. */
  void submit(Runnable work) {
    if (worker == null) {
      worker =
          new ThreadPoolExecutor(
              0, 1, IDLE_SECONDS, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), OpenFiles::daemon);
    }
    worker.execute(work);
  }

  private static Thread daemon(Runnable body) {
    Thread thread = new Thread(body, "tutti-file");
    thread.setDaemon(true);
    return thread;
  }

  @Override
  public boolean poll() {
    int steps = 0;
    for (; steps < MAX_STEPS_PER_POLL && !ready.isEmpty(); steps++) {
      ready.remove().run();
    }
    if (accesses == 0 && ready.isEmpty()) {
      registered = false;
      operations.progress().unregister(this);
    }
    return steps > 0;
  }

  /** Returns how many files are open. */
  public int count() {
    return open.size();
  }

  /**
   * Finishes every access and closes what the program left open. Every process that has one of the
   * files open must call this too.
   *
   * @return the first error, which means that a file may lack data, or null
   */
  public @Nullable Failure closeAll() {
    List<OpenFile> left = List.copyOf(open);
    left.forEach(LastAccess::start);
    for (long idle = 0; !left.stream().allMatch(OpenFile::isIdle); ) {
      idle = operations.progress().waiting.advance(null, idle);
    }
    open.clear();
    Failure first = null;
    for (OpenFile file : left) {
      try {
        file.closeLocally();
      } catch (Failure e) {
        String text = file.path() + " was left open, and may lack data: " + e.getMessage();
        first = first != null ? first : new Failure(e.errorClass(), text, e);
      }
    }
    if (worker != null) {
      worker.shutdown();
    }
    return first;
  }
}
