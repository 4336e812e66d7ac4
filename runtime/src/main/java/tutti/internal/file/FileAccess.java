package tutti.internal.file;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tutti.internal.Failure;
import tutti.internal.comm.Communicator;
import tutti.internal.datatype.Element;
import tutti.internal.datatype.Layout;
import tutti.internal.memory.Block;
import tutti.internal.operand.Operand;
import tutti.internal.operation.Driver;
import tutti.internal.operation.Operation;
import tutti.internal.pml.CommEndpoint;
import tutti.internal.progress.Progress;

/**
 * One read or write, as the driver of its operation. It is a chain of steps that run under the
 * runtime's lock, separated by messages or system calls.
 */
public class FileAccess implements Driver {
  final OpenFile file;
  final Operation operation;
  final boolean writes;
  final View view;
  final boolean atomic;

  /** The user's bytes, packed. */
  final Operand data;

  /** Where the data starts in the view. */
  long position;

  /** How many bytes have been read or written. */
  long moved;

  private final List<Block> blocks = new ArrayList<>();
  private Layout layout = Layout.of(Element.BYTE);
  private Runnable undo = () -> {};
  private boolean blocking;
  private boolean done;

  /** The system calls that the thread in {@link #run} makes next, and the step after them. */
  private @Nullable Runnable pendingWork;

  private Runnable afterWork = this::end;

  /** What those calls threw. */
  private @Nullable Throwable thrown;

  /** The messages in flight, any of which may use the blocks or the user's memory. */
  private int activeMessages;

  private boolean messageFailed;
  private boolean ending;

  FileAccess(OpenFile file, Operation operation, boolean writes) {
    this.file = file;
    this.operation = operation;
    this.writes = writes;
    view = file.view();
    atomic = file.isAtomic();
    data = writes ? operation.input() : operation.output();
    Communicator communicator = file.comm.communicator();
    operation.route(communicator, communicator.channel(), this);
    operation.listen(
        finished -> {
          if (!done) {
            failedToStart(Objects.requireNonNull(finished.failure()));
          }
        });
  }

  /** Runs if the operation finishes without its driver, as when it cannot stage its buffer. */
  void failedToStart(Throwable why) {
    deferError(why);
  }

  private void deferError(@Nullable Throwable failure) {
    if (failure != null && writes && !blocking) {
      file.deferredErrors.add(this, failure);
    }
  }

  /** Checks and binds the user's arguments. */
  public final void bind(@Nullable Object buffer, int count, Layout type, String label) {
    file.mode().requireAccess(writes);
    data.bind("buf", buffer, writes ? Operand.READ : Operand.WRITE, count, 1, type, label);
    layout = type;
    if (view.swaps()) {
      data.stage();
    }
  }

  /** Returns the bytes to move. There is nothing to read through an empty view. */
  final long bytes() {
    return view.isEmpty() && !writes ? 0 : data.bytes();
  }

  /** Checks and sets the position, and returns the one after the access. */
  final long setPosition(long at) {
    if (bytes() > 0) {
      view.requireRange(at, bytes(), writes);
    }
    position = at;
    return at + bytes();
  }

  /** Sets what {@link #run} does if the access fails. */
  final void onFailure(Runnable action) {
    undo = action;
  }

  /** Runs the operation, with its system calls on this thread, and throws its error. */
  public final void run() {
    blocking = true;
    Progress progress = operation.pool().progress();
    operation.start();
    for (long idle = 0; operation.isActive(); ) {
      Runnable work = pendingWork;
      if (work == null) {
        idle = progress.waiting.advance(null, idle);
      } else {
        pendingWork = null;
        progress.outside(work);
        step(afterWork);
        idle = 0;
      }
    }
    if (operation.failure() != null) {
      undo.run();
    }
    operation.throwFailure();
  }

  @Override
  public final void reported() {
    file.deferredErrors.remove(this);
  }

  @Override
  public final void start(Operation started) {
    file.accesses.add(this);
    file.files.accessStarted();
    step(this::begin);
  }

  /** Runs the first step. */
  void begin() {
    moveIndependently(this::end);
  }

  /** Reads or writes with independent I/O, and then runs the next step. */
  final void moveIndependently(Runnable next) {
    if (bytes() == 0 || operation.failure() != null) {
      next.run();
      return;
    }
    IndependentIo independent = new IndependentIo(file.descriptor, view, writes, data, position);
    long scratch = acquireBlock(independent.scratchBytes());
    runUnlocked(
        () -> {
          encode();
          moved = atomic ? independent.moveLocked(scratch) : independent.move(scratch);
          decode();
        },
        next);
  }

  /** Puts what is to be written into the file's representation. */
  final void encode() {
    if (writes && view.swaps() && bytes() > 0) {
      External32.swap(layout, data.at(), bytes());
    }
  }

  /** Puts what has been read into memory's representation. */
  final void decode() {
    if (!writes && view.swaps() && moved > 0) {
      moved = External32.swap(layout, data.at(), moved);
    }
  }

  /**
   * Returns native memory that lasts until the access ends. If there is none, it fails the access.
   */
  final long acquireBlock(long bytes) {
    try {
      if (bytes > 0) {
        Block block = operation.pool().blocks().acquire(bytes);
        blocks.add(block);
        return block.address();
      }
    } catch (Failure e) {
      operation.fail(e);
    }
    return 0;
  }

  /** Runs some work without the lock, unless the access has failed, and then the next step. */
  final void runUnlocked(Runnable work, Runnable next) {
    Runnable guarded =
        () -> {
          try {
            work.run();
          } catch (RuntimeException | Error e) {
            thrown = e;
          }
        };
    if (operation.failure() != null) {
      schedule(next);
    } else if (blocking) {
      pendingWork = guarded;
      afterWork = next;
    } else {
      file.files.submit(
          () -> {
            guarded.run();
            schedule(next);
          });
    }
  }

  private void schedule(Runnable next) {
    file.files.schedule(() -> step(next));
  }

  /** Runs a step. One that throws ends the access. */
  final void step(Runnable next) {
    if (thrown != null) {
      operation.fail(thrown);
      thrown = null;
    }
    try {
      if (messageFailed) {
        end();
      } else {
        next.run();
      }
    } catch (RuntimeException | Error e) {
      operation.fail(e);
      end();
    }
  }

  /** Finishes the operation, as soon as no message is in flight. */
  final void end() {
    ending = true;
    if (activeMessages > 0 || done) {
      return;
    }
    done = true;
    blocks.forEach(operation.pool().blocks()::release);
    file.accesses.remove(this);
    file.files.accessEnded();
    Throwable failure = operation.failure();
    deferError(failure);
    operation.message().matched(file.comm.rank(), CommEndpoint.ANY, failure == null ? moved : 0);
    operation.finish();
    ended();
  }

  /** Runs after {@link #end}, when the operation may already be reused by another call. */
  void ended() {}

  /** Returns whether a message has failed, so that the ranks may be out of step. */
  final boolean hasMessageFailed() {
    return messageFailed;
  }

  final boolean isFinished() {
    return done;
  }

  /** Messages that one step waits for. */
  final class Batch implements Operation.Listener {
    private int active;
    private @Nullable Runnable next;

    /** Starts an operation and takes ownership of it. */
    void add(Operation message) {
      active++;
      activeMessages++;
      message.listen(this);
      message.start();
      message.dispose();
    }

    /** Runs a step once all the operations have finished. */
    void then(Runnable step) {
      if (active == 0) {
        schedule(step);
      } else {
        next = step;
      }
    }

    @Override
    public void finished(Operation message) {
      active--;
      activeMessages--;
      Throwable failure = message.failure();
      if (failure != null) {
        // The ranks can no longer agree on anything.
        operation.fail(failure);
        messageFailed = true;
      }
      if (ending) {
        schedule(FileAccess.this::end);
      } else if (active == 0 && next != null) {
        schedule(next);
        next = null;
      }
    }
  }
}
