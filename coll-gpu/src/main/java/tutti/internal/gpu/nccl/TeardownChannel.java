package tutti.internal.gpu.nccl;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tutti.internal.Failure;
import tutti.internal.memory.Memory;
import tutti.internal.pml.CommEndpoint;
import tutti.internal.pml.Completion;
import tutti.internal.pml.ReservedTags;
import tutti.internal.pml.Transport;
import tutti.internal.progress.Poller;

/**
 * Carries the messages of all {@link Teardown}s of a process. They may come after the program has
 * freed its communicator, so they use the bootstrap context, and carry the teardown's key.
 */
final class TeardownChannel implements Poller {
  private static final long TAG =
      ReservedTags.INTERNAL_BIT
          | (long) ReservedTags.NCCL << CommEndpoint.TAG_SHIFT
          | ReservedTags.BOOTSTRAP_CONTEXT;
  private static final int BYTES = 3 * Long.BYTES;
  private static final long PROBE_NANOS = 1_000_000;

  private final Map<Long, Teardown> open = new HashMap<>();
  private final ArrayDeque<ByteBuffer> arrived = new ArrayDeque<>();
  private @Nullable Transport router;
  private long lastProbe = System.nanoTime();

  Teardown open(long key, CommEndpoint ranks, Teardown.Listener listener) {
    router = ranks.router();
    Teardown teardown = new Teardown(this, key, ranks.rank(), ranks.processes(), listener);
    open.put(key, teardown);
    return teardown;
  }

  void remove(long key) {
    open.remove(key);
  }

  /** Stops sending and receiving. */
  void disconnect() {
    router = null;
  }

  void send(int process, long key, long kind, long value) {
    Message message = new Message();
    message.body.putLong(key).putLong(kind).putLong(value);
    try {
      if (router != null) {
        router.send(process, TAG, null, Memory.addressOf(message.body), BYTES, false, message);
      }
    } catch (Failure unreachable) {
      // Its job has disconnected, and aborts its communicators in Finalize, as this one will.
    }
  }

  @Override
  public boolean poll() {
    if (router != null && !open.isEmpty() && System.nanoTime() - lastProbe > PROBE_NANOS) {
      lastProbe = System.nanoTime();
      for (Completion found; (found = router.probe(TAG, -1, true)) != null; ) {
        Message message = new Message();
        router.receiveMatched(found.message, null, Memory.addressOf(message.body), BYTES, message);
      }
    }
    ByteBuffer body = arrived.poll();
    Teardown teardown = body == null ? null : open.get(body.getLong());
    if (body != null && teardown != null) {
      teardown.receive(body.getLong(), body.getLong());
    }
    return body != null;
  }

  /** While the transport holds it as a listener, its memory stays reachable. */
  private final class Message implements Transport.Listener {
    final ByteBuffer body = ByteBuffer.allocateDirect(BYTES);

    @Override
    public void completed(Completion completion) {
      if (completion.received && completion.error == null) {
        arrived.add(body);
      }
    }
  }
}
