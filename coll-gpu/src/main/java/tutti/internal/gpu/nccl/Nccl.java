package tutti.internal.gpu.nccl;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tutti.internal.device.Device;
import tutti.internal.device.Stream;
import tutti.internal.gpu.backend.Cuda;
import tutti.internal.gpu.team.GpuParameters;
import tutti.internal.gpu.team.PathAgreement;
import tutti.internal.gpu.team.PendingEvents;
import tutti.internal.operation.OperationPool;
import tutti.spi.Parameters;

/** What a process's NCCL communicators share, including the threads for calls that may block. */
public final class Nccl {
  /** Over a century, yet safe in differences of {@link System#nanoTime}. */
  private static final long NO_LIMIT_NANOS = Long.MAX_VALUE / 2;

  final PathAgreement agreement;
  final LaunchOrder order;
  final LaunchThread launchThread;
  final TeardownChannel teardowns = new TeardownChannel();
  final OperationPool operations;
  final PendingEvents pending;
  final Duration timeout;

  /** The communicators that have been made, and not yet aborted. */
  final Set<NcclComm> comms = new HashSet<>();

  private final Device device;
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
  private final int maxLeases;
  private int leases;
  private @Nullable Stream relay;

  public Nccl(
      Device device, Parameters parameters, OperationPool operations, PendingEvents pending) {
    this.device = device;
    this.operations = operations;
    this.pending = pending;
    agreement = new PathAgreement(NcclPath.NAME, parameters);
    order = new LaunchOrder(device, parameters.get(GpuParameters.NCCL_AHEAD));
    launchThread = new LaunchThread(device);
    maxLeases = parameters.get(GpuParameters.NCCL_LEASES);
    timeout = parameters.get(GpuParameters.NCCL_TIMEOUT);
    operations.progress().register(teardowns);
  }

  /** Returns a communicator's NCCL communicator, which holds nothing until it is prepared. */
  public NcclComm open() {
    return new NcclComm(this);
  }

  /** Returns how many communicators hold an NCCL communicator. */
  public int leases() {
    return leases;
  }

  /** Returns whether a kernel may be waiting for a rank that has not yet started its call. */
  public boolean hasLaunchedAhead() {
    return order.isHeldAhead();
  }

  /** Launches nothing ahead for a while, so that the next call like this one can take its path. */
  public void pauseLaunchingAhead() {
    order.stopLockingEarly();
  }

  /** Returns a stream that only waits for kernels, so that a program's stream can wait for it. */
  Stream relay() {
    if (relay == null) {
      relay = device.stream();
    }
    return relay;
  }

  /** For Finalize: waits for the kernels of calls that have completed, and stops sending. */
  public void disconnect() {
    for (long idle = 0; comms.stream().anyMatch(comm -> !comm.completedEarly.isEmpty()); ) {
      idle = operations.progress().waiting.advance(null, idle);
    }
    teardowns.disconnect();
  }

  /** Aborts what is left, and gives the library until the time-out to finish that. */
  public void close() {
    List.copyOf(comms).forEach(comm -> comm.abort(0));
    long deadline = deadline();
    try {
      while (!threads.isEmpty() && System.nanoTime() - deadline < 0) {
        for (Thread thread : threads) {
          TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
        }
      }
      launchThread.close(deadline);
      device.deferFrees(false);
      if (relay != null) {
        relay.close();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Communicators that start at the same time may together overshoot the limit. */
  boolean hasFreeLease() {
    return leases < maxLeases;
  }

  void countLease(int change) {
    leases += change;
  }

  long deadline() {
    return System.nanoTime() + (timeout.isZero() ? NO_LIMIT_NANOS : timeout.toNanos());
  }

  /** Returns whether there is such a library for the device's back end. */
  public boolean hasLibrary() {
    return !files().isEmpty();
  }

  /** Returns the names to try for the library. */
  List<String> files() {
    return switch (device.backend()) {
      case "cuda" -> List.of("libnccl.so.2");
      case "hip" -> Cuda.rocmFolders().stream().map(folder -> folder + "librccl.so.1").toList();
      default -> List.of();
    };
  }

  /** Does as {@link Library#load}, and starts the launch thread if there is a library. */
  int load() {
    int version = Library.load(files());
    if (version != 0) {
      launchThread.start();
    }
    return version;
  }

  /** Runs work on a new thread, on which the device is current. */
  <T> CompletableFuture<T> inBackground(Supplier<T> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    Thread thread =
        new Thread(
            () -> {
              try {
                device.whileCurrent(() -> result.complete(work.get()));
              } catch (RuntimeException | Error e) {
                result.completeExceptionally(e);
              } finally {
                threads.remove(Thread.currentThread());
              }
            },
            "tutti-nccl");
    thread.setDaemon(true);
    threads.add(thread);
    try {
      thread.start();
    } catch (OutOfMemoryError noThread) {
      threads.remove(thread);
      result.completeExceptionally(noThread);
    }
    return result;
  }
}
