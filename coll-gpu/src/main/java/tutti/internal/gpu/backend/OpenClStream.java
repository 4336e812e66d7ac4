package tutti.internal.gpu.backend;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;
import tutti.internal.Failure;
import tutti.internal.device.Device;
import tutti.internal.device.Event;

/**
 * An in-order command queue. A mark is a count of commands. Each has an event of its own, since
 * OpenCL does not promise that a later one reports its failure.
 */
final class OpenClStream extends KernelStream {
  /** With more events than this pending, queueing a command retires those that are complete. */
  private static final int BACKLOG = 64;

  private record Command(String call, long event) {}

  private final OpenClKernels kernels;
  private final long queue;
  private final ArrayDeque<Command> pending = new ArrayDeque<>();

  /** The count of commands before the first that is pending. */
  private long retired;

  /**
   * The latest failure. It applies to the marks from {@link #firstFailed} to {@link #lastFailed}.
   */
  private @Nullable Failure failure;

  private long firstFailed;
  private long lastFailed;

  OpenClStream(Device device, OpenClKernels kernels, long queue) {
    super(device);
    this.kernels = kernels;
    this.queue = queue;
  }

  @Override
  public void upload(long from, long toHandle, long toOffset, long bytes) {
    if (bytes > 0) {
      add("clEnqueueWriteBuffer", Cl.write(queue, from, toHandle, toOffset, bytes));
    }
  }

  @Override
  public void download(long fromHandle, long fromOffset, long to, long bytes) {
    if (bytes > 0) {
      add("clEnqueueReadBuffer", Cl.read(queue, fromHandle, fromOffset, to, bytes));
    }
  }

  @Override
  public void copy(long fromHandle, long fromOffset, long toHandle, long toOffset, long bytes) {
    if (bytes > 0) {
      add("clEnqueueCopyBuffer", Cl.copy(queue, fromHandle, fromOffset, toHandle, toOffset, bytes));
    }
  }

  @Override
  void launch(DeviceKernel kernel, long[] words, int count, int blocks) {
    add(kernel.name(), kernels.launch(queue, kernel, words, count, (long) blocks * BLOCK_THREADS));
  }

  @Override
  public void waitFor(Event event) {
    long barrier = ((OpenClEvent) event).holdBack(queue);
    if (barrier != 0) {
      add("a command that the call waits for", barrier);
    }
  }

  @Override
  public void orderBefore(long programStream) {
    try (OpenClEvent queued = OpenClEvent.record(queue)) {
      long barrier = queued.holdBack(programStream);
      if (barrier != 0) {
        Cl.releaseEvent(barrier);
      }
    }
  }

  private void add(String call, long event) {
    pending.add(new Command(call, Cl.check(call, event)));
    // A driver may hold commands back until a flush, and then polling would never see them end.
    int flushed = Cl.flush(queue);
    if (flushed != 0) {
      throw failPending(Cl.failure("clFlush", flushed));
    }
    if (pending.size() > BACKLOG) {
      retire(mark(), false);
    }
  }

  @Override
  public long mark() {
    return retired + pending.size();
  }

  @Override
  public boolean reached(long mark) {
    return retire(mark, false);
  }

  @Override
  public void await(long mark) {
    retire(mark, true);
  }

  private boolean retire(long mark, boolean waits) {
    if (failure != null && mark >= firstFailed && mark <= lastFailed) {
      throw failure;
    }
    while (retired < mark) {
      Command first = pending.getFirst();
      int waited = waits ? Cl.await(first.event()) : 0;
      int progress = Cl.progress(first.event());
      if (progress < 0 || waited != 0) {
        throw failPending(Cl.failure(first.call(), progress < 0 ? progress : waited));
      }
      if (progress == Cl.CL_COMPLETE) {
        Cl.releaseEvent(pending.removeFirst().event());
        retired++;
      } else if (!waits) {
        return false;
      }
    }
    return true;
  }

  /** Fails all pending commands. The count then skips one, so that the next mark has not failed. */
  private Failure failPending(Failure cause) {
    failure = cause;
    firstFailed = retired + 1;
    lastFailed = mark();
    retired = lastFailed + 1;
    drain();
    return cause;
  }

  private void drain() {
    Cl.finish(queue);
    while (!pending.isEmpty()) {
      Cl.releaseEvent(pending.removeFirst().event());
    }
  }

  @Override
  public long handle() {
    return queue;
  }

  @Override
  void destroy() {
    drain();
    Cl.releaseQueue(queue);
  }
}
