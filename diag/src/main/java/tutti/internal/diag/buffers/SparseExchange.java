package tutti.internal.diag.buffers;

import java.io.Serializable;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import tutti.internal.comm.ServiceChannel;
import tutti.internal.pml.ReservedTags;
import tutti.internal.runtime.MpiRuntime;

/**
 * Delivers messages between ranks that do not know who will send to them. Each sends synchronously
 * and then joins a fence, so when that is over every message has been matched. A message arrives
 * after all that its sender has sent to that rank before.
 */
final class SparseExchange {
  private final MpiRuntime runtime;
  private int rounds;

  SparseExchange(MpiRuntime runtime) {
    this.runtime = runtime;
  }

  /** Runs one round, on all ranks: sends each message to its rank, and reads those that arrive. */
  <T extends Serializable> void deliver(
      Map<Integer, T> messages, Class<T> type, Consumer<T> reader) {
    int tag = ReservedTags.LEAK_CHECK + rounds++ * ReservedTags.KINDS;
    ServiceChannel channel = ServiceChannel.ofJob(runtime.world(), tag, /* offHeap= */ false);
    BooleanSupplier idle = () -> !channel.isSending() && !channel.isReceiving();
    Consumer<byte[]> decoder = body -> reader.accept(Serialisation.decode(body, type));
    messages.forEach(
        (to, it) -> channel.startSend(to, 0, Serialisation.encode(it), /* synchronous= */ true));
    readUntil(idle, channel, decoder);
    runtime.job().startFence();
    readUntil(runtime.job()::isFenceComplete, channel, decoder);
    readUntil(idle, channel, decoder);
  }

  private void readUntil(BooleanSupplier done, ServiceChannel channel, Consumer<byte[]> reader) {
    for (long idle = 0; ; idle = runtime.progress().waiting.advance(null, idle)) {
      for (ServiceChannel.Message message; (message = channel.next()) != null; ) {
        reader.accept(message.body());
      }
      if (done.getAsBoolean()) {
        return;
      }
    }
  }
}
