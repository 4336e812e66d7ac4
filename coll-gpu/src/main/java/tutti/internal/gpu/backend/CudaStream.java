package tutti.internal.gpu.backend;

import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.device.Device;
import tutti.internal.device.Event;

/** A CUDA or HIP stream that does not wait for the default one. A mark is a recorded event. */
final class CudaStream extends KernelStream {
  private final int gpu;
  private final CudaKernels kernels;
  private final CudaEvents programEvents;

  /** 0 once destroyed. */
  private long stream;

  /**
   * A ring whose length is a power of two. The marks above {@link #completed} up to {@link
   * #recorded} have their events in their slots; the other slots hold events to use again, or 0.
   */
  private long[] events = new long[4];

  private long completed;
  private long recorded;

  CudaStream(Device device, int gpu, CudaKernels kernels, CudaEvents programEvents) {
    super(device);
    this.gpu = gpu;
    this.kernels = kernels;
    this.programEvents = programEvents;
    stream = CudaErrors.check(gpu, CudaCalls.createStream(gpu), "make a stream");
  }

  @Override
  public void upload(long from, long toHandle, long toOffset, long bytes) {
    if (bytes > 0) {
      long outcome = CudaCalls.upload(gpu, handle(), from, toHandle + toOffset, bytes);
      CudaErrors.check(gpu, outcome, "copy from the host");
    }
  }

  @Override
  public void download(long fromHandle, long fromOffset, long to, long bytes) {
    if (bytes > 0) {
      long outcome = CudaCalls.download(gpu, handle(), fromHandle + fromOffset, to, bytes);
      CudaErrors.check(gpu, outcome, "copy to the host");
    }
  }

  @Override
  public void copy(long fromHandle, long fromOffset, long toHandle, long toOffset, long bytes) {
    if (bytes > 0) {
      long from = fromHandle + fromOffset;
      long outcome = CudaCalls.copy(gpu, handle(), from, toHandle + toOffset, bytes);
      CudaErrors.check(gpu, outcome, "copy its memory");
    }
  }

  @Override
  void launch(DeviceKernel kernel, long[] words, int count, int blocks) {
    long outcome =
        CudaCalls.launch(
            gpu, handle(), kernels.function(kernel), blocks, BLOCK_THREADS, words, count);
    if (outcome < 0) {
      throw CudaErrors.failure(gpu, outcome, "launch kernel " + kernel.name());
    }
  }

  @Override
  public void waitFor(Event event) {
    programEvents.waitFor(handle(), event);
  }

  @Override
  public void orderBefore(long programStream) {
    programEvents.orderBefore(handle(), programStream);
  }

  @Override
  public long mark() {
    long open = handle();
    if (recorded - completed == events.length && !reached(completed + 1)) {
      long[] full = events;
      events = new long[2 * full.length];
      for (long mark = completed + 1; mark <= recorded; mark++) {
        events[slot(mark)] = full[(int) mark & (full.length - 1)];
      }
    }
    int slot = slot(recorded + 1);
    if (events[slot] == 0) {
      events[slot] = checkOrDrain(CudaCalls.createEvent(gpu), "make an event");
    }
    checkOrDrain(CudaCalls.recordEvent(gpu, events[slot], open), "finish its work");
    return ++recorded;
  }

  @Override
  public boolean reached(long mark) {
    if (mark > completed) {
      long outcome = CudaCalls.queryEvent(gpu, eventOf(mark));
      if (CudaErrors.status(outcome) == CudaErrors.NOT_READY) {
        return false;
      }
      checkOrDrain(outcome, "finish its work");
      completed = mark;
    }
    return true;
  }

  @Override
  public void await(long mark) {
    if (mark > completed) {
      checkOrDrain(CudaCalls.awaitEvent(gpu, eventOf(mark)), "finish its work");
      completed = mark;
    }
  }

  private int slot(long mark) {
    return (int) mark & (events.length - 1);
  }

  private long eventOf(long mark) {
    if (mark > recorded) {
      throw new Failure(ErrorClass.INTERN, "a stream has no mark " + mark + "; report this bug");
    }
    return events[slot(mark)];
  }

  /** On failure, waits for the stream before throwing, since the caller will reuse the memory. */
  private long checkOrDrain(long outcome, String purpose) {
    if (outcome < 0) {
      CudaCalls.awaitStream(gpu, stream);
    }
    return CudaErrors.check(gpu, outcome, purpose);
  }

  @Override
  public long handle() {
    if (stream == 0) {
      throw new Failure(ErrorClass.INTERN, "a closed stream was used; report this bug");
    }
    return stream;
  }

  @Override
  void destroy() {
    if (stream == 0) {
      return;
    }
    CudaCalls.awaitStream(gpu, stream);
    for (long event : events) {
      if (event != 0) {
        CudaCalls.destroyEvent(gpu, event);
      }
    }
    CudaCalls.destroyStream(gpu, stream);
    stream = 0;
    completed = recorded;
  }
}
