package tutti.internal.file;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.comm.Communicator;
import tutti.internal.operation.Operation;
import tutti.internal.progress.Progress;

/**
 * A file that the ranks of a communicator have open. Every method runs under the runtime's lock. A
 * collective one that fails on any rank, even in its arguments, fails on all.
 */
public final class OpenFile {
  final OpenFiles files;
  final FileComm comm;
  final Descriptor descriptor;
  final DeferredErrors deferredErrors = new DeferredErrors();

  /** The accesses in flight. */
  final Set<FileAccess> accesses = new LinkedHashSet<>();

  /** The collective accesses in flight. Only the first is running. */
  final Queue<CollectiveAccess> collectiveQueue = new ArrayDeque<>();

  private final Progress progress;
  private final Mode mode;
  private final Pointers pointers;
  private View view = View.ofBytes();
  private Hints hints;
  private boolean atomic;

  /** The number of threads in {@link #callUnlocked}. */
  private int unlockedCalls;

  private OpenFile(
      OpenFiles files, FileComm comm, Mode mode, Descriptor descriptor, Hints hints, long at) {
    this.files = files;
    this.comm = comm;
    this.mode = mode;
    this.descriptor = descriptor;
    this.hints = hints;
    progress = files.operations.progress();
    pointers = new Pointers(this, at);
  }

  /**
   * Opens a file on all ranks of a communicator, which the file then owns. Rank 0 opens first, and
   * is the only rank that may create it.
   *
   * @param given returns the hints, or throws if an argument is bad
   */
  public static OpenFile open(
      OpenFiles files,
      Communicator communicator,
      String path,
      Mode mode,
      Supplier<Map<String, String>> given) {
    FileComm comm = new FileComm(files.operations, communicator);
    Progress progress = files.operations.progress();
    List<Descriptor> opened = new ArrayList<>();
    try {
      ErrorAgreement arguments =
          comm.agree(
              Hints.COUNT + 1,
              () -> {
                mode.validate();
                return Hints.defaults(communicator.team())
                    .values(given.get(), comm.size(), mode.bits());
              });
      arguments.requireSame(Hints.COUNT, "the access mode");
      Map<String, String> hints = given.get();
      long[] start = {0};
      Runnable open =
          () -> {
            opened.add(
                new Descriptor(path, mode.flags(comm.rank() == 0), Hints.permissions(hints)));
            start[0] = mode.appends() ? opened.get(0).size() : 0;
          };
      ErrorAgreement first =
          comm.agree(
              1,
              () -> {
                progress.outside(comm.rank() == 0 ? open : () -> {});
                return start;
              });
      comm.agree(() -> progress.outside(comm.rank() == 0 ? () -> {} : open));
      OpenFile file =
          new OpenFile(files, comm, mode, opened.get(0), Hints.of(arguments), first.get(0, 0));
      file.pointers.shared.connect(comm, progress, path, hints);
      files.open.add(file);
      return file;
    } catch (Failure e) {
      opened.forEach(Descriptor::closeQuietly);
      communicator.free();
      throw e;
    }
  }

  /** Finishes what is in flight, makes it durable and closes the file, whatever fails. */
  public void close() {
    awaitIdle();
    try {
      comm.agree(() -> flush(this::flushAndClose));
    } finally {
      files.open.remove(this);
      try {
        if (mode.deletesOnClose()) {
          onFirstRank(() -> Descriptor.delete(descriptor.path()));
        }
      } finally {
        comm.communicator().free();
      }
    }
  }

  /** Closes an idle file that the program left open, on this rank only. Throws if data is lost. */
  void closeLocally() {
    flushAndClose();
    if (mode.deletesOnClose() && comm.rank() == 0) {
      try {
        Descriptor.delete(descriptor.path());
      } catch (Failure e) {
        // No data is lost, so the job has not failed.
        System.err.println("tutti: warning: closing a file that was left open: " + e.getMessage());
      }
    }
    deferredErrors.throwFirst();
  }

  /** Runs the system calls that make this rank's writes durable, and throws any deferred error. */
  private void flush(Runnable calls) {
    callUnlocked(calls);
    deferredErrors.throwFirst();
  }

  private void flushAndClose() {
    pointers.shared.close();
    try {
      if (!mode.deletesOnClose()) {
        descriptor.sync();
      }
    } catch (Failure e) {
      descriptor.closeQuietly();
      throw e;
    }
    descriptor.close();
  }

  /** Makes all ranks' writes durable, and visible to all. */
  public void sync() {
    awaitAccesses();
    comm.agree(() -> flush(descriptor::sync));
    callUnlocked(descriptor::revalidate);
  }

  public long size() {
    return queryUnlocked(descriptor::size);
  }

  /** Sets the size, or with {@code reserve} preallocates that many bytes. */
  public void resize(long size, boolean reserve) {
    awaitAccesses();
    comm.agree(
            1,
            () -> {
              mode.requireRandomAccess();
              mode.requireAccess(true);
              if (size < 0) {
                throw new Failure(ErrorClass.ARG, "the size is " + size + "; pass 0 or more");
              }
              return new long[] {size};
            })
        .requireSame(0, "the size");
    onFirstRank(reserve ? () -> descriptor.allocate(size) : () -> descriptor.truncate(size));
  }

  /**
   * Changes the view and some hints, and rewinds the pointers.
   *
   * @param current whether the displacement is to be where the shared pointer is
   * @param make makes the view, from that displacement or from 0
   */
  public void setView(
      boolean current, LongFunction<View> make, Supplier<Map<String, String>> given) {
    awaitAccesses();
    // Every rank's shared accesses must be over before any reads the pointer.
    comm.agree(() -> {});
    View[] newView = {view};
    ErrorAgreement agreement =
        comm.agree(
            Hints.COUNT + 2,
            () -> {
              newView[0] = make.apply(current ? pointers.currentDisplacement() : 0);
              if (mode.writes()) {
                newView[0].requireDisjoint();
              }
              return hints.values(
                  given.get(), comm.size(), newView[0].representation(), newView[0].etypeBytes());
            });
    agreement.requireSame(Hints.COUNT, "the representation (0 native, 1 internal, 2 external32)");
    agreement.requireSame(Hints.COUNT + 1, "the etype's size");
    pointers.rewind();
    view = newView[0];
    hints = Hints.of(agreement);
  }

  public void setHints(Supplier<Map<String, String>> given) {
    awaitAccesses();
    hints = Hints.of(comm.agree(Hints.COUNT, () -> hints.values(given.get(), comm.size())));
  }

  public void setAtomic(boolean wanted) {
    awaitAccesses();
    comm.agree(1, () -> new long[] {wanted ? 1 : 0}).requireSame(0, "the atomicity");
    atomic = wanted;
  }

  /**
   * Makes an access the driver of an operation. The caller binds it and has {@link Pointers} place
   * it.
   */
  public FileAccess access(Operation operation, boolean writes, boolean collective) {
    return collective
        ? new CollectiveAccess(this, operation, writes)
        : new FileAccess(this, operation, writes);
  }

  /** Joins a collective access that has failed on this rank, so that the other ranks fail too. */
  public void decline(Throwable why, boolean waits) {
    Operation operation = files.operations.take();
    access(operation, false, true);
    operation.start(why);
    if (waits) {
      operation.await();
    }
    operation.dispose();
  }

  /** Waits for the accesses begun so far, after which the communicator is free for other use. */
  void awaitAccesses() {
    for (FileAccess access : List.copyOf(accesses)) {
      for (long idle = 0; !access.isFinished(); ) {
        idle = progress.waiting.advance(null, idle);
      }
    }
  }

  private void awaitIdle() {
    for (long idle = 0; !isIdle(); ) {
      idle = progress.waiting.advance(null, idle);
    }
  }

  boolean isIdle() {
    return accesses.isEmpty() && unlockedCalls == 0;
  }

  /** Has rank 0 make some system calls, while the others wait for the outcome. */
  void onFirstRank(Runnable work) {
    comm.agree(comm.rank() == 0 ? () -> callUnlocked(work) : () -> {});
  }

  /** Makes system calls without the lock. The file stays open meanwhile. */
  void callUnlocked(Runnable work) {
    unlockedCalls++;
    try {
      progress.outside(work);
    } finally {
      unlockedCalls--;
    }
  }

  /** Like {@link #callUnlocked}, with a result. */
  long queryUnlocked(LongSupplier work) {
    long[] result = {0};
    callUnlocked(() -> result[0] = work.getAsLong());
    return result[0];
  }

  public String path() {
    return descriptor.path();
  }

  /** Returns each rank's process. */
  public int[] processes() {
    return comm.communicator().team().processes();
  }

  public Mode mode() {
    return mode;
  }

  public View view() {
    return view;
  }

  public Hints hints() {
    return hints;
  }

  public boolean isAtomic() {
    return atomic;
  }

  public Pointers pointers() {
    return pointers;
  }
}
