package tutti.internal.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.bootstrap.Modex;
import tutti.internal.bootstrap.Transports;
import tutti.internal.coll.ComponentLifecycle;
import tutti.internal.comm.BufferedSends;
import tutti.internal.comm.Communicator;
import tutti.internal.comm.Communicators;
import tutti.internal.comm.Processes;
import tutti.internal.device.DeviceHeap;
import tutti.internal.file.FileAccess;
import tutti.internal.file.OpenFiles;
import tutti.internal.launch.Launcher;
import tutti.internal.operation.Observers;
import tutti.internal.operation.Operation;
import tutti.internal.operation.OperationPool;
import tutti.internal.param.Settings;
import tutti.internal.pml.NetworkTransport;
import tutti.internal.progress.Progress;
import tutti.internal.progress.Waiter;
import tutti.internal.registry.ComponentRegistry;

/** The MPI library in this process, from Init to Finalize. */
public final class MpiRuntime implements OperationPool.JobAbort {
  /** How long Finalize waits for unfinished operations while nothing moves. */
  private static final long DRAIN_NANOS = 100_000_000;

  /** The same under a leak check, which must not mistake a busy machine for a leak. */
  private static final long LEAK_CHECK_DRAIN_NANOS = 3_000_000_000L;

  private static volatile @Nullable MpiRuntime running;

  private final long startNanos = System.nanoTime();
  private final Thread mainThread = Thread.currentThread();
  private final OperationPool operations;
  private final Progress progress;
  private final BufferedSends bufferedSends;
  private final List<ComponentLifecycle> components;
  private final DiagnosisProvider diagnosis;
  private final boolean checksLeaks;
  private final Launcher launcher;
  private final AbortHandler abortHandler;
  private final Transports transports;
  private final Communicators communicators;
  private final Communicator world;
  private final Communicator self;
  private final ComponentRegistry registry;
  private final Settings settings;
  private volatile boolean stopped;
  private volatile String restrictedThreadLevel = "";

  /** Keeps Finalize and an exit in another thread apart, since both release the lock to wait. */
  private final Object stopping = new Object();

  /** The time since the start before which this rank leaves an abort to another. */
  private volatile long abortsFromNanos;

  // Made on first use, so that a job that needs none of them loads none of their classes.
  private @Nullable Devices devices;
  private @Nullable Processes processes;
  private @Nullable OpenFiles files;

  private @Nullable Runnable beforeStop;
  private @Nullable Runnable stopWatchdog;

  /** Joins the job. If it throws, what it had set up is undone. */
  public static synchronized MpiRuntime start() {
    MpiRuntime instance = new Startup().run();
    instance.abortHandler.watch();
    running = instance;
    return instance;
  }

  /** Runs a step of Init that follows {@link #start}, and reports it if it takes too long. */
  public <T> T timeInInit(Supplier<T> step) {
    FenceTimer timer = new FenceTimer(true);
    timer.setLauncher(launcher);
    timer.start();
    try {
      return step.get();
    } finally {
      timer.stop();
    }
  }

  /** Ends a spawned job in which this rank will never call Init. The other ranks exit in theirs. */
  public static void cancelJob(Launcher launcher, String reason) {
    new Modex(launcher).cancel(reason);
  }

  /** Returns the instance that Init started, for Tutti's own commands. */
  public static MpiRuntime running() {
    return Objects.requireNonNull(running);
  }

  /** Returns the instance between Init and Finalize, and otherwise null. */
  public static @Nullable MpiRuntime runningOrNull() {
    return running;
  }

  /** Takes over what start-up has made. */
  MpiRuntime(
      Launcher launcher,
      ComponentRegistry registry,
      Settings settings,
      Transports transports,
      List<ComponentLifecycle> components,
      DiagnosisProvider diagnosis,
      Communicator world,
      Communicator self) {
    this.launcher = launcher;
    this.registry = registry;
    this.settings = settings;
    this.transports = transports;
    this.components = components;
    this.diagnosis = diagnosis;
    this.world = world;
    this.self = self;
    abortHandler = new AbortHandler(launcher);
    checksLeaks = settings.get(ComponentRegistry.LEAK_CHECK);
    communicators = world.home();
    operations = communicators.executors().operations();
    operations.setJobAbort(this);
    progress = operations.progress();
    bufferedSends = new BufferedSends(operations);
  }

  /**
   * Leaves the job, with all other ranks. Throws afterwards if a file that was left open may lack
   * data, or a leak check is on and fails.
   */
  public void stop() {
    synchronized (stopping) {
      stop(/* exiting= */ false);
    }
  }

  /** Does as {@link #stop} in a JVM about to halt. Other threads' calls then never return. */
  void stopAtExit() {
    synchronized (stopping) {
      if (!stopped) {
        stop(/* exiting= */ true);
      }
    }
  }

  /** Closes the files of a job's only rank, in a JVM about to halt. Throws if one may lack data. */
  void closeFilesAtExit() {
    synchronized (stopping) {
      if (files == null || files.count() == 0) {
        return;
      }
      progress.enter();
      if (processes != null && processes.connected().length > 0) {
        throw new Failure(
            ErrorClass.OTHER, "it has open files and is connected to another job; call Finalize");
      }
      Failure lost = files.closeAll();
      if (lost != null) {
        throw lost;
      }
    }
  }

  private void stop(boolean exiting) {
    FenceTimer timer = new FenceTimer(false);
    progress.enter("Finalize");
    String leaks;
    Failure lost;
    try {
      if (beforeStop != null) {
        beforeStop.run();
      }
      // After these waits nothing more will start anywhere, so what can finish does so promptly.
      fence();
      if (stopWatchdog != null) {
        stopWatchdog.run();
      }
      if (launcher.rank() == 0) {
        timer.setLauncher(launcher);
        timer.start();
      }
      communicators.stop();
      Disconnect otherJobs = processes == null ? null : Disconnect.ofAll(this);
      drain();
      Observers observers = operations.observers();
      if (observers != null) {
        observers.finalizing();
      }
      leaks = count(files == null ? 0 : files.count(), "files not closed");
      lost = files == null ? null : files.closeAll();
      leaks +=
          count(operations.active(), "unfinished operations")
              + count(operations.open(), "windows with an epoch not closed")
              + count(operations.blocks().inUse(), "staging blocks");
      List<Operation> unfinished = abandoned();
      for (ComponentLifecycle component : components) {
        component.disconnect();
      }
      transports.router().disconnect();
      for (long idle = 0; !transports.router().isDisconnected(); ) {
        idle = progress.waiting.advance(null, idle);
      }
      if (otherJobs != null) {
        otherJobs.finish();
      }
      fence();
      progress.close();
      stopped = true;
      abortHandler.stopWatching();
      running = null;
      leaks += count(communicators.destroyAll(), "freed communicators still in use");
      leaks += count(closeDevices(), "pinned chunks");
      for (ComponentLifecycle component : components) {
        leaks += count(component.leases(), "leases");
        component.leave();
      }
      transports.close();
      operations.releaseArenas(unfinished);
      operations.blocks().trim();
    } finally {
      timer.stop();
      if (!exiting) {
        progress.leave();
      }
    }
    launcher.disconnect();
    if (lost != null) {
      ExitWatchdog.fail(launcher.rank(), lost);
      throw lost;
    }
    if (checksLeaks && !leaks.isEmpty()) {
      throw new Failure(
          ErrorClass.PENDING,
          "leak_check found "
              + leaks
              + "complete every request, and free persistent ones, before Finalize");
    }
  }

  /** Returns the unfinished operations, except those that a file's thread may still work for. */
  private List<Operation> abandoned() {
    List<Operation> abandoned = new ArrayList<>();
    if (operations.active() > 0) {
      for (Operation operation : operations.inFlight()) {
        if (!(operation.driver() instanceof FileAccess)) {
          abandoned.add(operation);
        }
      }
    }
    return abandoned;
  }

  /** Returns the open files. The caller holds the lock. */
  public OpenFiles files() {
    if (files == null) {
      files = new OpenFiles(operations);
    }
    return files;
  }

  /** Returns the program's device memory. The first call that succeeds opens the device. */
  public DeviceHeap deviceHeap() {
    return devices().heap();
  }

  /** Returns the choice of devices. This opens none. */
  public synchronized Devices devices() {
    if (stopped) {
      throw Devices.finalized();
    }
    if (devices == null) {
      devices = new Devices(registry, launcher, settings);
    }
    return devices;
  }

  private synchronized int closeDevices() {
    return devices == null ? 0 : devices.close();
  }

  /**
   * Returns the transport to other hosts and jobs, opened if need be. The caller holds the lock.
   */
  public NetworkTransport network() {
    return transports.network();
  }

  /** Returns the table of processes in this job and others. The caller holds the lock. */
  public Processes processes() {
    if (processes == null) {
      String selection = registry.selectionSettings(settings, communicators.tuning());
      processes = new Processes(launcher.size(), selection, transports, communicators);
      communicators.setProcesses(processes);
    }
    return processes;
  }

  /** Sets what Finalize does first, under the lock, to withdraw what other jobs can see. */
  public void beforeStop(Runnable action) {
    beforeStop = action;
  }

  /** Sets what Finalize runs once all ranks are in it, before it closes the transports. */
  public void setStopWatchdog(Runnable action) {
    stopWatchdog = action;
  }

  /** Starts the diagnostic tools, as Init's last step. */
  public void startDiagnosis() {
    progress.enterLocally();
    try {
      diagnosis.start(this);
    } finally {
      progress.leave();
    }
  }

  private static String count(int number, String what) {
    return number == 0 ? "" : what + ": " + number + "; ";
  }

  private void fence() {
    launcher.startFence();
    for (long idle = 0; !launcher.isFenceComplete(); ) {
      idle = progress.waiting.advance(null, idle);
    }
  }

  /** Finishes the operations whose requests were freed or dropped. */
  private void drain() {
    long limit = checksLeaks ? LEAK_CHECK_DRAIN_NANOS : DRAIN_NANOS;
    long lastMoved = System.nanoTime();
    for (long idle = 0; operations.active() > 0 && System.nanoTime() - lastMoved < limit; ) {
      idle = progress.waiting.advance(null, idle);
      if (idle == 0) {
        lastMoved = System.nanoTime();
      }
    }
  }

  /** Prints why, and ends every rank without running shutdown hooks. Does not return. */
  @Override
  public void abort(int status, String reason, @Nullable Throwable cause) {
    for (long left; (left = abortsFromNanos - nanosRunning()) > 0; ) {
      Waiter.sleep(left);
    }
    abortHandler.abort(status, reason, cause);
  }

  /** Sets the listener that is told if this rank will not reach Finalize. */
  public void setFailureListener(FailureListener listener) {
    abortHandler.setListener(listener);
  }

  /** Delays any {@link #abort} for a while, since another rank has the same error to report. */
  public void deferAbort(long nanos) {
    abortsFromNanos = nanosRunning() + nanos;
  }

  public boolean isStopped() {
    return stopped;
  }

  /** Notes the name of a thread level below {@code THREAD_MULTIPLE}. */
  public void restrictThreadLevel(String name) {
    restrictedThreadLevel = name;
  }

  /** Returns that name, or "" if threads may call MPI at the same time. */
  public String restrictedThreadLevel() {
    return restrictedThreadLevel;
  }

  public Thread mainThread() {
    return mainThread;
  }

  public boolean isMainThread() {
    return Thread.currentThread().equals(mainThread);
  }

  public long nanosRunning() {
    return System.nanoTime() - startNanos;
  }

  public Launcher job() {
    return launcher;
  }

  public Transports transports() {
    return transports;
  }

  public Settings settings() {
    return settings;
  }

  public Progress progress() {
    return progress;
  }

  public OperationPool operations() {
    return operations;
  }

  public BufferedSends bufferedSends() {
    return bufferedSends;
  }

  public Communicators communicators() {
    return communicators;
  }

  public Communicator world() {
    return world;
  }

  public Communicator self() {
    return self;
  }
}
