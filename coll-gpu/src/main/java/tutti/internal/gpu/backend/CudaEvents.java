package tutti.internal.gpu.backend;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.device.Device;
import tutti.internal.device.Event;

/**
 * Orders Tutti's streams with the program's, through a device's pool of events. An event can be
 * recorded again while a stream waits for it, since a wait takes what was recorded at the time.
 */
final class CudaEvents {
  /** The handles up to this one name the legacy and the per-thread default stream. */
  private static final long PER_THREAD_STREAM = 2;

  /** Other handles are addresses, and none lies in the first page. */
  private static final long FIRST_ADDRESS = 4096;

  private final int gpu;
  private final Queue<Long> idle = new ConcurrentLinkedQueue<>();

  CudaEvents(int gpu) {
    this.gpu = gpu;
  }

  /** The drivers follow a handle unchecked, so a small number must not reach them. */
  void checkStream(long programStream) {
    if (programStream < 0 || (programStream > PER_THREAD_STREAM && programStream < FIRST_ADDRESS)) {
      throw badStream(programStream, "it is not an address");
    }
    record(programStream).close();
  }

  Event record(long programStream) {
    long event = take();
    long outcome = CudaCalls.recordEvent(gpu, event, resolve(programStream));
    if (outcome < 0) {
      idle.add(event);
      throw failure(programStream, outcome);
    }
    return new Recorded(event);
  }

  /** Makes one of Tutti's streams wait for what {@link #record} returned. */
  void waitFor(long stream, Event event) {
    Recorded recorded = (Recorded) event;
    recorded.throwIfFailed();
    if (!recorded.reached) {
      long outcome = CudaCalls.waitForEvent(gpu, stream, recorded.event);
      CudaErrors.check(gpu, outcome, "wait for the program's work");
    }
  }

  /** Makes a program's stream wait for what one of Tutti's has queued. */
  void orderBefore(long stream, long programStream) {
    long event = take();
    try {
      CudaErrors.check(gpu, CudaCalls.recordEvent(gpu, event, stream), "finish its work");
      long outcome = CudaCalls.waitForEvent(gpu, resolve(programStream), event);
      if (outcome < 0) {
        throw failure(programStream, outcome);
      }
    } finally {
      idle.add(event);
    }
  }

  /**
   * The per-thread handle would name another stream on each thread that makes progress. The legacy
   * stream can stand for it, since it waits for those of all threads, and they wait for it.
   */
  private static long resolve(long programStream) {
    return programStream <= PER_THREAD_STREAM ? Device.DEFAULT_STREAM : programStream;
  }

  private long take() {
    Long event = idle.poll();
    return event != null
        ? event
        : CudaErrors.check(gpu, CudaCalls.createEvent(gpu), "make an event");
  }

  private Failure failure(long programStream, long outcome) {
    boolean refused =
        switch (CudaErrors.status(outcome)) {
          case CudaErrors.INVALID_HANDLE,
              CudaErrors.INVALID_VALUE,
              CudaErrors.INVALID_CONTEXT,
              CudaErrors.CONTEXT_IS_DESTROYED ->
              resolve(programStream) != Device.DEFAULT_STREAM;
          default -> false;
        };
    return refused
        ? badStream(programStream, CudaCalls.describe(gpu, outcome))
        : CudaErrors.failure(gpu, outcome, "order a call with the program's stream");
  }

  private Failure badStream(long handle, String reason) {
    return new Failure(
        ErrorClass.ARG,
        "0x%x is not a stream of device %s: %s; give onStream one that was created in DeviceBuffer.context(), and destroy it only after its last call"
            .formatted(handle, gpu / 2, reason));
  }

  private final class Recorded implements Event {
    /** 0 once closed. */
    long event;

    boolean reached;

    /** That of the query which found the event reached. */
    long outcome;

    Recorded(long event) {
      this.event = event;
    }

    @Override
    public boolean reached() {
      if (!reached) {
        long queried = CudaCalls.queryEvent(gpu, event);
        reached = CudaErrors.status(queried) != CudaErrors.NOT_READY;
        outcome = reached ? queried : 0;
      }
      return reached;
    }

    @Override
    public void throwIfFailed() {
      CudaErrors.check(gpu, outcome, "finish its queued work");
    }

    @Override
    public void close() {
      if (event != 0) {
        idle.add(event);
        event = 0;
      }
    }
  }
}
