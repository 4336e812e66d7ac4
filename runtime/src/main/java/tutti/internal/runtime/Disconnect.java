package tutti.internal.runtime;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import tutti.internal.comm.Communicator;
import tutti.internal.comm.Processes;
import tutti.internal.comm.ServiceChannel;
import tutti.internal.launch.Services;
import tutti.internal.pml.CommEndpoint;
import tutti.internal.pml.ReservedTags;
import tutti.internal.pml.Router;

/**
 * Disconnects from processes of other jobs, so that either side may then exit.
 *
 * <p>Closing a connection needs the peer to poll, and no message can say that it is done. So a
 * process publishes a key with the launcher, sends each peer a notice, closes its connections and
 * unpublishes the key. It polls until its peers' keys have gone too. The caller holds the lock.
 */
public final class Disconnect {
  // What a notice holds. Any other number is that of the sender's key.
  private static final long STAYING = -1;
  private static final long FINALIZING = 0;

  private static long serial;

  private static final class Peer {
    final int process;
    final ServiceChannel channel;
    final long sent;
    long received;

    Peer(int process, ServiceChannel channel, long sent) {
      this.process = process;
      this.channel = channel;
      this.sent = sent;
    }

    boolean disconnects() {
      return sent != STAYING && received != STAYING;
    }
  }

  private final MpiRuntime runtime;
  private final Processes processes;
  private final Router router;
  private final long number;
  private final List<Peer> peers = new ArrayList<>();

  private Disconnect(MpiRuntime runtime, long number) {
    this.runtime = runtime;
    this.number = number;
    processes = runtime.processes();
    router = runtime.world().channel().router();
  }

  /**
   * Waits for a communicator's operations and frees it, in a call that all its ranks make. Two
   * processes disconnect if neither has another communicator with the other.
   */
  public static void disconnect(MpiRuntime runtime, Communicator communicator) {
    for (long idle = 0; communicator.isBusy(); ) {
      idle = runtime.progress().waiting.advance(null, idle);
    }
    // Peers need this process to poll after it has dismissed the last of them.
    Router router = communicator.channel().router();
    router.retainNetwork();
    try {
      new Disconnect(runtime, ++serial).leave(communicator);
    } finally {
      router.releaseNetwork();
      communicator.free();
    }
  }

  /** Waits until every connected process is in Finalize. {@link #finish} must follow. */
  static Disconnect ofAll(MpiRuntime runtime) {
    Disconnect all = new Disconnect(runtime, FINALIZING);
    // All the notices are alike, so it does not matter whose arrives when.
    ServiceChannel channel =
        ServiceChannel.ofAllJobs(runtime.communicators(), all.router, ReservedTags.FINALIZE);
    for (int process : all.processes.connected()) {
      all.peers.add(new Peer(process, channel, FINALIZING));
    }
    all.exchangeNotices();
    return all;
  }

  private void leave(Communicator communicator) {
    int tag = communicator.nextSequence();
    BitSet needed = stillNeeded(communicator);
    addPeers(communicator.channel(), tag, needed);
    if (communicator.isInter()) {
      addPeers(communicator.peers(), tag, needed);
    }
    exchangeNotices();
    // Another thread may have made a communicator meanwhile.
    needed = stillNeeded(communicator);
    for (Peer peer : peers) {
      if (peer.disconnects() && !needed.get(peer.process)) {
        processes.dismiss(peer.process);
      }
    }
    for (long idle = 0; !router.isDisconnected(); ) {
      idle = runtime.progress().waiting.advance(null, idle);
    }
    finish();
  }

  /** A persistent request or a matched message keeps its communicator's connections open. */
  private static BitSet stillNeeded(Communicator leaving) {
    return leaving.home().processesBeside(leaving.isShared() ? null : leaving);
  }

  private void addPeers(CommEndpoint ranks, int tag, BitSet needed) {
    for (int rank = 0; rank < ranks.size(); rank++) {
      int process = ranks.process(rank);
      if (processes.isForeign(process)) {
        ServiceChannel channel = ServiceChannel.toRank(runtime.communicators(), ranks, rank, tag);
        peers.add(new Peer(process, channel, needed.get(process) ? STAYING : number));
      }
    }
  }

  private void exchangeNotices() {
    if (peers.isEmpty()) {
      return;
    }
    services().publish(key(runtime.job().rank(), number), new byte[1]);
    for (Peer peer : peers) {
      byte[] notice = ByteBuffer.allocate(Long.BYTES).putLong(peer.sent).array();
      peer.channel.startSend(peer.process, 0, notice, false);
    }
    for (Peer peer : peers) {
      peer.received = ByteBuffer.wrap(peer.channel.receive()).getLong();
    }
    for (Peer peer : peers) {
      peer.channel.flush();
    }
  }

  /** Says that this process has closed its connections, and waits until its peers have. */
  void finish() {
    if (peers.isEmpty()) {
      return;
    }
    Services services = services();
    services.unpublish(key(runtime.job().rank(), number));
    for (Peer peer : peers) {
      if (peer.disconnects()) {
        services.pollUntil(() -> services.lookup(key(peer.process, peer.received)) == null);
      }
    }
  }

  private String key(int process, long keyNumber) {
    return "tutti.parting." + processes.label(process) + "." + keyNumber;
  }

  private Services services() {
    return Services.of(runtime.job(), runtime.progress());
  }
}
