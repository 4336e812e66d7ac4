package tutti.internal.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.coll.Executors;
import tutti.internal.device.DeviceHeap;
import tutti.internal.jni.NativeLibrary;
import tutti.internal.job.JobMember;
import tutti.internal.launch.Launcher;
import tutti.internal.op.Operations;
import tutti.internal.op.Progress;
import tutti.internal.op.ProgressThread;
import tutti.internal.param.Settings;
import tutti.internal.pml.Channel;
import tutti.internal.pml.Transport;
import tutti.internal.tuning.TuningFile;
import tutti.spi.CollComponent;

/** The MPI library in this process, from Init to Finalize. */
public final class Instance {
  /** How long Finalize waits for unfinished operations while nothing moves. */
  private static final long PATIENCE_NANOS = 100_000_000;

  /** The same under a leak check, which must not mistake a busy machine for a leak. */
  private static final long LEAK_CHECK_PATIENCE_NANOS = 3_000_000_000L;

  /** Kept from a start-up that failed: a launcher must not think that the rank left properly. */
  private static @Nullable Launcher connected;

  private static volatile @Nullable Instance running;

  private final long startNanos = System.nanoTime();
  private final Thread mainThread = Thread.currentThread();
  private final Operations operations = new Operations();
  private final Progress progress = operations.progress();
  private final BufferedSends bufferedSends = new BufferedSends(operations);
  private final List<JobMember> members = new ArrayList<>();
  private final boolean checksLeaks;
  private final Launcher launcher;
  private final Death death;
  private final Transport transport;
  private final Communicators communicators;
  private final Communicator world;
  private final Communicator self;
  private final Catalog catalog;
  private final Settings settings;
  private volatile boolean stopped;

  /** Made on first use, so that a job without device memory loads none of its classes. */
  private @Nullable Devices devices;

  /** Joins the job. If it throws, what it had set up is undone. */
  public static synchronized Instance start() {
    NativeLibrary.loadCore();
    if (connected == null) {
      connected = Launcher.connect();
    }
    if (connected.size() > Channel.FIELD_SIZE) {
      throw new Failure(
          ErrorClass.OTHER,
          "the job has " + connected.size() + " ranks; start at most " + Channel.FIELD_SIZE);
    }
    Settings settings;
    Catalog catalog;
    TuningFile tuning;
    try {
      settings = Settings.load();
      catalog = Catalog.discover();
      catalog.check(settings, connected.rank() == 0);
      tuning = Catalog.tuning(settings);
    } catch (Failure unfit) {
      throw Roster.withdraw(connected, unfit);
    }
    Instance instance = new Instance(connected, catalog, settings, tuning);
    instance.death.watch();
    running = instance;
    return instance;
  }

  /** Returns the instance that Init started on this thread, for Tutti's own commands. */
  public static Instance running() {
    return Objects.requireNonNull(running);
  }

  /** Returns the instance between Init and Finalize, and otherwise null. */
  public static @Nullable Instance runningOrNull() {
    return running;
  }

  private Instance(
      Launcher launcher, Catalog catalog, Settings settings, @Nullable TuningFile tuning) {
    this.launcher = launcher;
    death = new Death(launcher);
    this.catalog = catalog;
    this.settings = settings;
    checksLeaks = settings.get(Catalog.LEAK_CHECK);
    List<CollComponent> components;
    try {
      components = catalog.colls(settings);
      transport = catalog.pml(settings).open(launcher, settings, operations.blocks());
    } catch (Failure unfit) {
      throw Roster.withdraw(launcher, unfit);
    }
    Executors executors = new Executors(operations);
    progress.register(transport);
    progress.enter();
    try {
      for (CollComponent component : components) {
        if (component instanceof JobMember member) {
          try {
            member.join(launcher, settings, executors);
          } catch (Failure unfit) {
            throw Roster.withdraw(launcher, unfit);
          }
          members.add(member);
        }
      }
      Roster roster = Roster.exchange(launcher, catalog.selectionSettings(settings, tuning));
      if (roster.isOversubscribed()) {
        progress.neverSpin();
      }
      for (JobMember member : members) {
        member.connect();
      }
      int[] everyone = new int[launcher.size()];
      for (int process = 0; process < everyone.length; process++) {
        everyone[process] = process;
      }
      communicators = new Communicators(executors, components, settings, roster.hosts(), tuning);
      world = communicators.predefined(transport, launcher.rank(), everyone, "MPI_COMM_WORLD");
      self = communicators.predefined(transport, 0, new int[] {launcher.rank()}, null);
      if (settings.get(Catalog.PROGRESS_THREAD)) {
        ProgressThread.start(operations, launcher.rank(), Catalog.progressCpus(settings));
      }
    } catch (RuntimeException e) {
      release();
      throw e;
    } finally {
      progress.leave();
    }
  }

  /** Leaves the job, with all other ranks. Throws afterwards if a leak check is on and fails. */
  public void stop() {
    progress.enter();
    String leaks;
    try {
      // After this fence nothing more will start anywhere, so what can finish does so promptly.
      fence();
      drain();
      leaks =
          count(operations.active(), "unfinished operations")
              + count(operations.blocks().lent(), "staging blocks");
      for (JobMember member : members) {
        member.disconnect();
      }
      transport.disconnect();
      for (long idle = 0; !transport.isDisconnected(); ) {
        idle = progress.advance(null, idle);
      }
      fence();
      progress.close();
      stopped = true;
      death.dismiss();
      running = null;
      leaks += count(communicators.destroyAll(), "freed communicators still in use");
      leaks += count(closeDevices(), "pinned chunks");
      for (JobMember member : members) {
        leaks += count(member.leases(), "leases");
      }
      release();
    } finally {
      progress.leave();
    }
    launcher.disconnect();
    if (checksLeaks && !leaks.isEmpty()) {
      throw new Failure(
          ErrorClass.PENDING,
          "leak_check found "
              + leaks
              + "complete every request, and free persistent ones, before Finalize");
    }
  }

  /** Returns the program's device memory. The first call that succeeds opens the device. */
  public DeviceHeap deviceHeap() {
    return devices().heap();
  }

  private synchronized Devices devices() {
    if (stopped) {
      throw Devices.finalized();
    }
    if (devices == null) {
      devices = new Devices(catalog, launcher, settings);
    }
    return devices;
  }

  private synchronized int closeDevices() {
    return devices == null ? 0 : devices.close();
  }

  private static String count(int number, String what) {
    return number == 0 ? "" : what + ": " + number + "; ";
  }

  private void fence() {
    launcher.startFence();
    for (long idle = 0; !launcher.isFenceComplete(); ) {
      idle = progress.advance(null, idle);
    }
  }

  /** Finishes the operations whose requests were freed or dropped. */
  private void drain() {
    long patience = checksLeaks ? LEAK_CHECK_PATIENCE_NANOS : PATIENCE_NANOS;
    long lastMoved = System.nanoTime();
    for (long idle = 0; operations.active() > 0 && System.nanoTime() - lastMoved < patience; ) {
      idle = progress.advance(null, idle);
      if (idle == 0) {
        lastMoved = System.nanoTime();
      }
    }
  }

  private void release() {
    for (JobMember member : members) {
      member.leave();
    }
    transport.close();
    operations.blocks().trim();
  }

  /** Prints why, and ends every rank without running shutdown hooks. Does not return. */
  public void abort(int status, String reason, @Nullable Throwable cause) {
    death.abort(status, reason, cause);
  }

  public boolean isStopped() {
    return stopped;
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

  public Progress progress() {
    return progress;
  }

  public Operations operations() {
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
