package tutti.internal.gpu.nccl;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import tutti.internal.device.Device;
import tutti.internal.device.Event;
import tutti.internal.device.Stream;

/**
 * The thread that makes a process's calls on NCCL communicators, and the stream that their kernels
 * share. So kernels run in the order of their hand-over, and no thread of the program's waits for
 * the library, or ends while the library uses its storage.
 */
final class LaunchThread {
  private final Device device;
  private final ThreadPoolExecutor executor =
      new ThreadPoolExecutor(
          1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), LaunchThread::daemon);
  private @Nullable Stream stream;

  LaunchThread(Device device) {
    this.device = device;
    // Only a creation that has outlasted Finalize's time-out hands work over after that.
    executor.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "tutti-nccl-launch");
    thread.setDaemon(true);
    return thread;
  }

  void start() {
    executor.prestartCoreThread();
  }

  /** Runs work with the device current, after all that was handed over before. */
  CompletableFuture<Void> run(Runnable work) {
    return CompletableFuture.runAsync(() -> device.whileCurrent(work), executor);
  }

  /** Only this thread may call it, or use what it returns. */
  Stream stream() {
    if (stream == null) {
      stream = device.stream();
    }
    return stream;
  }

  /** Returns an event behind all that is queued. Only this thread may call it. */
  Event record() {
    return device.record(stream().handle());
  }

  /** Ends the thread, and waits for that until a {@link System#nanoTime}. */
  void close(long deadline) throws InterruptedException {
    if (executor.getPoolSize() > 0) {
      executor.execute(
          () -> {
            if (stream != null) {
              stream.close();
            }
          });
    }
    executor.shutdown();
    executor.awaitTermination(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
  }
}
