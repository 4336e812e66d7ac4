package tutti.internal.gpu.backend;

import tutti.internal.device.Device;
import tutti.internal.device.Event;

/** A marker in a command queue. OpenCL's events cannot be used again. */
final class OpenClEvent implements Event {
  /** 0 if there is nothing to wait for, or once closed. */
  private long event;

  private OpenClEvent(long event) {
    this.event = event;
  }

  /** Returns an event behind a queue's commands. */
  static OpenClEvent record(long queue) {
    if (queue == Device.DEFAULT_STREAM) {
      return new OpenClEvent(0);
    }
    long marker = Cl.check("clEnqueueMarkerWithWaitList", Cl.marker(queue));
    // Another queue may wait for a command only once its own is flushed.
    int flushed = Cl.flush(queue);
    if (flushed != 0) {
      Cl.releaseEvent(marker);
      throw Cl.failure("clFlush", flushed);
    }
    return new OpenClEvent(marker);
  }

  /** Makes a queue wait for this. Returns the barrier's event, or 0 if it needs none. */
  long holdBack(long queue) {
    throwIfFailed();
    return progress() == Cl.CL_COMPLETE
        ? 0
        : Cl.check("clEnqueueBarrierWithWaitList", Cl.barrier(queue, event));
  }

  @Override
  public boolean reached() {
    return progress() <= Cl.CL_COMPLETE;
  }

  @Override
  public void throwIfFailed() {
    int progress = progress();
    if (progress < 0) {
      throw Cl.failure("a command that the call waits for", progress);
    }
  }

  private int progress() {
    return event == 0 ? Cl.CL_COMPLETE : Cl.progress(event);
  }

  @Override
  public void close() {
    if (event != 0) {
      Cl.releaseEvent(event);
      event = 0;
    }
  }
}
