package tutti.internal.runtime;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.job.Job;
import tutti.internal.op.Operations;
import tutti.internal.param.Settings;
import tutti.internal.pml.LocalTransport;
import tutti.internal.pml.NetworkTransport;
import tutti.internal.pml.PmlComponent;
import tutti.internal.pml.Router;

/** Chooses and opens a process's transports. A job on one host opens the network on first use. */
final class Transports {
  private static final String ATTACHED_KEY = "tutti.attached";

  private final Job job;
  private final Settings settings;
  private final Operations operations;
  private final PmlComponent.@Nullable Local localComponent;
  private final PmlComponent.@Nullable Network networkComponent;
  private final Router router;

  /** The local transport, until the router has it. */
  private @Nullable LocalTransport unattached;

  Transports(Job job, Catalog catalog, Settings settings, Operations operations) {
    this.job = job;
    this.settings = settings;
    this.operations = operations;
    localComponent = catalog.pml(PmlComponent.Local.class, settings);
    networkComponent = catalog.pml(PmlComponent.Network.class, settings);
    router = new Router(operations.progress());
  }

  Router router() {
    return router;
  }

  /** Describes the choice, on which all ranks of a job must agree. */
  String describe() {
    return "\npml inside a host: " + (localComponent == null ? "none" : localComponent.name());
  }

  /** Opens what the job is known to need, before start-up's first exchange. */
  void open() {
    if (localComponent == null || job.localProcesses().length < job.size()) {
      network();
    }
    if (localComponent != null) {
      unattached = localComponent.open(job, operations.progress());
      unattached.publish();
    }
  }

  /** Attaches the local transport. A host on which any rank cannot do so uses the network. */
  void connect() {
    LocalTransport local = unattached;
    if (local == null) {
      return;
    }
    String problem = local.attach();
    job.publish(ATTACHED_KEY, new byte[] {(byte) (problem == null ? 1 : 0)});
    job.exchange();
    for (int process : job.localProcesses()) {
      if (job.lookup(process, ATTACHED_KEY)[0] == 0) {
        fallBack(local, process == job.rank() ? problem : null);
        return;
      }
    }
    unattached = null;
    router.add(local, job.localProcesses());
  }

  /** The lowest rank that has a problem speaks for its host. */
  private void fallBack(LocalTransport local, @Nullable String problem) {
    if (problem != null) {
      System.err.println(
          "tutti: warning: messages inside "
              + job.hostName()
              + " take the slower network transport because of rank "
              + job.rank()
              + ": "
              + problem
              + ", or set pml=^"
              + Objects.requireNonNull(localComponent).name());
    }
    unattached = null;
    local.close();
    if (router.network() == null) {
      network();
      job.exchange();
    }
  }

  /** Returns the network, which it opens if need be. */
  NetworkTransport network() {
    NetworkTransport network = router.network();
    if (network != null) {
      return network;
    }
    if (networkComponent == null) {
      throw new Failure(
          ErrorClass.ARG,
          "pml=" + settings.get(Catalog.PML) + " leaves no transport to some processes; unset it");
    }
    network = networkComponent.open(job, settings, operations.blocks());
    router.add(network);
    return network;
  }

  /** Frees everything, once no peer will send to this process again. */
  void close() {
    if (unattached != null) {
      unattached.close();
    }
    router.close();
  }
}
