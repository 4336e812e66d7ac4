package tutti.internal.device;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tutti.internal.datatype.Layout;
import tutti.internal.memory.Memory;

/** Uploads a message a chunk behind the transport. */
public final class ReceivePipeline extends MessagePipeline {
  /** The most that a transport sends of a message before its receive is posted. */
  private static final int EAGER_BYTES = 64 << 10;

  private static final byte[] EMPTY = {};

  /** The first bytes. Any number of receives may have theirs, so these take no chunk. */
  private byte[] head = EMPTY;

  public ReceivePipeline(DeviceRange range, Layout layout, Event programWork) {
    super(range, layout, programWork);
  }

  @Override
  protected void copy(long offset, long address, long bytes) {
    if (!hasChunks() && offset == head.length && offset + bytes <= EAGER_BYTES) {
      head = Arrays.copyOf(head, (int) (offset + bytes));
      Memory.copy(null, address, head, offset, bytes);
    } else {
      uploadHead();
      upload(offset, null, address, bytes);
    }
  }

  @Override
  public void finish() {
    super.finish();
    uploadHead();
    if (hasChunks()) {
      queue(/* toDevice= */ true);
      drain();
    }
  }

  private void uploadHead() {
    upload(0, head, 0, head.length);
    head = EMPTY;
  }

  private void upload(long offset, @Nullable Object array, long at, long bytes) {
    for (long done = 0; done < bytes; ) {
      long to = awaitChunk() + staging().bytes();
      long added = add(offset + done, bytes - done);
      Memory.copy(array, at + done, null, to, added);
      done += added;
      if (done < bytes) {
        queue(/* toDevice= */ true);
      }
    }
  }
}
