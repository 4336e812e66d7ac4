package tutti.internal.runtime;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.bootstrap.CpuShare;
import tutti.internal.bootstrap.Modex;
import tutti.internal.bootstrap.Transports;
import tutti.internal.coll.ComponentLifecycle;
import tutti.internal.coll.Executors;
import tutti.internal.comm.Communicator;
import tutti.internal.comm.Communicators;
import tutti.internal.jni.NativeLibrary;
import tutti.internal.jni.ResourceCheck;
import tutti.internal.launch.Dialect;
import tutti.internal.launch.Launcher;
import tutti.internal.local.SelfLaunch;
import tutti.internal.operation.Operation;
import tutti.internal.operation.OperationPool;
import tutti.internal.param.Settings;
import tutti.internal.pml.CommEndpoint;
import tutti.internal.pml.Router;
import tutti.internal.progress.Progress;
import tutti.internal.registry.ComponentRegistry;
import tutti.internal.tuning.TuningFile;
import tutti.spi.CollComponent;

/**
 * One attempt to join the job. Each step leaves what it made in a field, where {@link #undo} finds
 * it. Only the loaded libraries and the connection to the launcher outlast an attempt that fails.
 */
final class Startup {
  /** How long a rank waits for COMM_WORLD's creation before it asks whether a peer has failed. */
  private static final long ROUND_NANOS = 1_000_000_000;

  /** Kept from an attempt that failed: a launcher must not think that the rank left properly. */
  private static @Nullable Launcher connected;

  private final OperationPool operations = new OperationPool();
  private final Progress progress = operations.progress();
  private final Executors executors = new Executors(operations);
  private final List<ComponentLifecycle> joined = new ArrayList<>();
  private @Nullable Transports opened;
  private @Nullable Communicators formed;
  private @Nullable Operation worldCreation;

  /** Returns the running library, or throws on every rank that has reached the launcher. */
  MpiRuntime run() {
    Modex modex = null;
    FenceTimer timer = new FenceTimer(true);
    progress.enter();
    try {
      Launcher launcher = reachLauncher(timer);
      modex = new Modex(launcher);
      return join(launcher, modex, timer);
    } catch (RuntimeException | Error e) {
      Failure failure = e instanceof Failure known ? known : unexpected(e);
      try {
        // Peers may still be sending to what undo takes away.
        if (modex != null) {
          modex.withdraw(failure);
        }
      } catch (Failure alsoFailed) {
        failure.addSuppressed(alsoFailed);
      } finally {
        undo(failure);
      }
      throw failure;
    } finally {
      timer.stop();
      progress.leave();
    }
  }

  private static Launcher reachLauncher(FenceTimer timer) {
    if (connected == null) {
      NativeLibrary.loadCore();
      int ranks = Launcher.isPresent() ? 0 : Settings.load().get(ComponentRegistry.RANKS);
      if (ranks > 0) {
        SelfLaunch.start(ranks, "ranks=" + ranks);
      }
    }
    timer.start();
    if (connected == null) {
      connected = Launcher.connect();
    }
    timer.setLauncher(connected);
    return connected;
  }

  private MpiRuntime join(Launcher launcher, Modex modex, FenceTimer timer) {
    requireSupportedSize(modex.size());
    ResourceCheck.requireForClassPath();
    Settings settings = Settings.load();
    ComponentRegistry registry = ComponentRegistry.discover();
    registry.check(settings, modex.rank() == 0);
    if (modex.rank() == 0) {
      Dialect.warnOfBothJars();
    }
    // Refuses a bad value, which the timer would take for none.
    ComponentRegistry.timeoutNanos(settings);
    DiagnosisProvider diagnosis = findDiagnosis();
    diagnosis.checkFiles(settings, modex);
    TuningFile tuning = ComponentRegistry.tuning(settings);
    List<CollComponent> components = registry.colls(settings);

    Transports transports = new Transports(modex, registry, settings, operations);
    opened = transports;
    transports.open();
    for (CollComponent component : components) {
      if (component instanceof ComponentLifecycle lifecycle) {
        joined.add(lifecycle);
        lifecycle.join(modex, settings, executors);
      }
    }
    if (settings.get(ComponentRegistry.PROGRESS_THREAD)) {
      operations.startProgressThread(modex.rank(), ComponentRegistry.progressCpus(settings));
    }

    modex.join(
        registry.selectionSettings(settings, tuning)
            + ComponentRegistry.reportSettings(settings)
            + transports.describe());
    boolean warned = !transports.connect();
    progress.waiting.startIdleStrategy(
        CpuShare.isOversubscribed(launcher), CpuShare.exceedsQuota(launcher));
    for (ComponentLifecycle lifecycle : joined) {
      lifecycle.connect();
    }

    formed = new Communicators(executors, components, settings, modex.hosts(), tuning);
    for (CollComponent component : components) {
      if (warned
          && component instanceof ComponentLifecycle lifecycle
          && lifecycle.needsSharedMemory()) {
        formed.muteFaults(component);
      }
    }
    timer.setRouter(transports.router());
    Operation creation = operations.take();
    Communicator world = startWorld(formed, creation, transports.router(), modex);
    // A peer that fails now sends nothing more, so the wait has rounds in which it can withdraw.
    while (!finishesInOneRound(creation)) {
      modex.allReady(false);
    }
    worldCreation = null;
    creation.dispose();
    Communicator self = formSelf(formed, transports.router(), modex.rank());
    MpiRuntime runtime =
        new MpiRuntime(launcher, registry, settings, transports, joined, diagnosis, world, self);
    while (!modex.allReady(true)) {
      progress.poll();
    }
    return runtime;
  }

  private static DiagnosisProvider findDiagnosis() {
    Iterator<DiagnosisProvider> found =
        ServiceLoader.load(DiagnosisProvider.class, Startup.class.getClassLoader()).iterator();
    if (!found.hasNext()) {
      throw new Failure(
          ErrorClass.OTHER,
          "the diagnostic tools are missing; if mpi.jar was merged into another jar, merge its META-INF/services files too");
    }
    return found.next();
  }

  private static void requireSupportedSize(int size) {
    if (size > CommEndpoint.FIELD_SIZE) {
      throw new Failure(
          ErrorClass.OTHER,
          "the job has " + size + " ranks; start at most " + CommEndpoint.FIELD_SIZE);
    }
  }

  private Communicator startWorld(
      Communicators communicators, Operation creation, Router transport, Modex modex) {
    int[] everyone = new int[modex.size()];
    for (int process = 0; process < everyone.length; process++) {
      everyone[process] = process;
    }
    Communicator world =
        communicators.predefined(creation, transport, modex.rank(), everyone, "MPI_COMM_WORLD");
    worldCreation = creation;
    creation.start();
    return world;
  }

  private Communicator formSelf(Communicators communicators, Router transport, int process) {
    Operation creation = operations.take();
    Communicator self = communicators.predefined(creation, transport, 0, new int[] {process}, null);
    creation.run();
    creation.dispose();
    return self;
  }

  private boolean finishesInOneRound(Operation creation) {
    long start = System.nanoTime();
    long idle = 0;
    while (creation.isActive()
        && creation.failure() == null
        && System.nanoTime() - start < ROUND_NANOS) {
      idle = progress.waiting.advance(null, idle);
    }
    creation.throwFailure();
    return !creation.isActive();
  }

  private void undo(Failure reason) {
    progress.close();
    if (opened != null) {
      opened.close();
    }
    if (worldCreation != null && worldCreation.isActive()) {
      worldCreation.fail(reason);
      worldCreation.finish();
    }
    if (formed != null) {
      formed.destroyAll();
    }
    for (ComponentLifecycle lifecycle : joined) {
      lifecycle.leave();
    }
    operations.blocks().trim();
  }

  private static Failure unexpected(Throwable cause) {
    return cause instanceof OutOfMemoryError
        ? new Failure(
            ErrorClass.NO_MEM,
            cause + "; free memory or threads, or raise the limits of the JVM and of ulimit",
            cause)
        : new Failure(
            ErrorClass.OTHER,
            "start-up failed with " + cause + "; mend what its stack trace shows, and try again",
            cause);
  }
}
