package tutti.internal.device;

import tutti.internal.datatype.Layout;
import tutti.internal.memory.Memory;

/** Downloads a message a chunk ahead of the transport, from its first read on. */
public final class SendPipeline extends MessagePipeline {
  private final long size;

  // Where in the message the current chunk starts and ends, and where the other ends.
  private long start;
  private long end;
  private long queued;

  public SendPipeline(DeviceRange range, Layout layout, long size, Event programWork) {
    super(range, layout, programWork);
    this.size = size;
  }

  @Override
  protected void copy(long offset, long address, long bytes) {
    if (offset == 0) {
      downloadNext();
      end = queued;
      downloadNext();
    }
    for (long at = offset; at < offset + bytes; ) {
      long length = Math.min(offset + bytes, end) - at;
      Memory.copy(null, awaitChunk() + at - start, null, address + at - offset, length);
      at += length;
      if (at == size) {
        drain();
      } else if (at == end) {
        start = end;
        end = queued;
        downloadNext();
      }
    }
  }

  private void downloadNext() {
    queued += queued < size ? add(queued, size - queued) : 0;
    queue(/* toDevice= */ false);
  }
}
