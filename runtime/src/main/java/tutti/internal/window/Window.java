package tutti.internal.window;

import java.nio.Buffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.comm.Communicator;
import tutti.internal.comm.MessageDriver;
import tutti.internal.comm.ServiceCollectives;
import tutti.internal.datatype.Layout;
import tutti.internal.memory.ArenaHold;
import tutti.internal.memory.Memory;
import tutti.internal.memory.WindowMemory;
import tutti.internal.operand.UserBuffer;
import tutti.internal.operation.Operation;
import tutti.internal.operation.OperationPool;
import tutti.internal.progress.Progress;
import tutti.internal.reduce.Kernel;

/**
 * One rank's part of a window. It checks and starts accesses. Until it is freed, its active message
 * handler keeps it reachable, and with it the buffers that it exposes.
 */
public final class Window implements ArenaHold.Owner {
  private static final int MAX_POOLED = 1024;

  /** An origin with more accesses than this in flight to a target polls in every access. */
  private static final int BACKLOG = 64;

  final Progress progress;
  final Target[] targets;
  final Segment segment;
  final Regions regions = new Regions();
  final ActiveMessagePath messagePath;
  final Epochs epochs;

  /** Whether any rank lacks direct access to another, so that all ranks must poll. */
  boolean needsPolling;

  @Nullable RdmaPath rdmaPath;

  private final OperationPool operations;
  private final Communicator communicator;
  private final boolean dynamic;
  private final Target self;
  private final ArrayDeque<WindowAccess> pool = new ArrayDeque<>();
  private final Map<Integer, Target> byProcess = new HashMap<>();
  private final List<ArenaHold> holds = new ArrayList<>();
  private long fetchBuffer;

  Window(
      OperationPool operations,
      Communicator communicator,
      Segment segment,
      Target[] targets,
      boolean dynamic) {
    this.operations = operations;
    this.communicator = communicator;
    this.segment = segment;
    this.targets = targets;
    this.dynamic = dynamic;
    progress = operations.progress();
    self = targets[communicator.team().rank()];
    messagePath = new ActiveMessagePath(this, communicator.channel());
    epochs = new Epochs(this, progress, targets);
  }

  public Epochs epochs() {
    return epochs;
  }

  /** Returns the window's private communicator. */
  public Communicator communicator() {
    return communicator;
  }

  /** Returns the address of this rank's memory, or 0 for a dynamic window. */
  public long base() {
    return dynamic ? 0 : self.base;
  }

  /** Returns the size that the program stated. */
  public long bytes() {
    return self.statedBytes;
  }

  public long unit() {
    return self.displacementUnit;
  }

  /** Exposes checked memory in a dynamic window. */
  public void attach(@Nullable Buffer buffer, long address, long bytes) {
    requireDynamic();
    ArenaHold hold = ArenaHold.take("base", buffer);
    try {
      regions.add(address, bytes, Regions.heldBy(buffer, bytes), buffer);
    } catch (RuntimeException | Error e) {
      ArenaHold.release(hold);
      throw e;
    }
    keep(hold);
  }

  /** Keeps an exposed buffer's arena open, until the buffer is detached or the window freed. */
  public void keep(@Nullable ArenaHold hold) {
    if (hold != null) {
      holds.add(hold);
    }
  }

  @Override
  public void releaseArenas() {
    while (!holds.isEmpty()) {
      ArenaHold.release(holds.remove(holds.size() - 1));
    }
  }

  /** Undoes {@link #attach}. */
  public void detach(long address) {
    requireDynamic();
    Buffer buffer = regions.remove(address);
    for (int i = holds.size() - 1; i >= 0; i--) {
      if (holds.get(i).isFor(buffer)) {
        ArenaHold.release(holds.remove(i));
        return;
      }
    }
  }

  private void requireDynamic() {
    if (!dynamic) {
      throw new Failure(ErrorClass.WIN, "the window is not dynamic; use new Win(info, comm)");
    }
  }

  /**
   * The fast path: puts or gets contiguous bytes if the target is directly accessible and the
   * buffer is large enough. Returns whether it did. Nothing outlasts the call, so it needs no
   * operation.
   */
  public boolean copyAtOnce(boolean puts, Buffer buffer, long length, int rank, int displacement) {
    if (rank < 0 || rank >= targets.length || dynamic || !targets[rank].direct) {
      return false;
    }
    boolean direct = buffer.isDirect();
    if (!(direct || buffer.hasArray())
        || length > Memory.bytesOf(buffer)
        || (!puts && buffer.isReadOnly())) {
      return false;
    }
    Target target = targets[rank];
    long first = offsetOf(target, displacement);
    target.requireInside(first, first + length);
    long remoteAddress = target.base + first;
    boolean copied;
    ArenaHold hold = direct ? ArenaHold.take("origin", buffer) : null;
    try {
      epochs.admit(target);
      copied =
          direct
              ? WindowMemory.copyBuffer(target.pid, remoteAddress, buffer, length, puts)
              : WindowMemory.copyArray(
                  target.pid,
                  remoteAddress,
                  buffer.array(),
                  UserBuffer.arrayOffsetOf(buffer),
                  length,
                  puts);
    } finally {
      ArenaHold.release(hold);
    }
    if (!copied) {
      throw target.unreachable();
    }
    return true;
  }

  /** Returns the argument of a reducing access. */
  public static long argumentOf(Kernel kernel) {
    return Fragment.encodeKernel(kernel);
  }

  /**
   * Checks the target's side of an access, and routes an operation whose operands are bound.
   *
   * @param action one of {@link WindowMemory}'s, which the argument goes with
   * @param bytes how many packed bytes move, at most those of the {@code count} items
   * @param requested whether a request will report the operation's error
   */
  public void prepare(
      Operation operation,
      int action,
      long argument,
      long bytes,
      int rank,
      int displacement,
      int count,
      Layout layout,
      boolean requested) {
    Target target = rank == MessageDriver.PROC_NULL ? null : target(rank);
    operation.address(rank, 0);
    if (target == null || bytes == 0) {
      if (target != null) {
        epochs.admit(target);
      }
      operation.route(communicator, communicator.channel(), MessageDriver.NO_PEER);
      return;
    }
    long offset = offsetOf(target, displacement);
    long first = shifted(layout.firstByte(count), offset);
    long end = shifted(layout.endByte(count), offset);
    if (target.unsent.size() + target.rdmaInFlight.size() > BACKLOG) {
      progress.waiting.test();
    }
    if (dynamic) {
      requireAttached(target, layout, first, end);
    } else {
      target.requireInside(first, end);
    }
    epochs.admit(target);
    boolean reportsError = requested || target.direct;
    route(operation, target, action, argument, operation.output().isWritten(), reportsError)
        .setRange(layout, layout.isContiguous(count), offset, bytes);
  }

  private static long offsetOf(Target target, int displacement) {
    if (displacement < 0) {
      throw new Failure(
          ErrorClass.DISP, "the target displacement is " + displacement + "; pass 0 or more");
    }
    // A unit may have 34 bits. Whatever does not fit lies outside every window.
    long offset = displacement * target.displacementUnit;
    return Math.multiplyHigh(displacement, target.displacementUnit) != 0 || offset >>> 62 != 0
        ? 1L << 62
        : offset;
  }

  private static long shifted(long bound, long offset) {
    return bound > Long.MAX_VALUE - offset ? Long.MAX_VALUE : bound + offset;
  }

  /** Only a target knows what is attached to it now, so the origin asks. */
  private void requireAttached(Target target, Layout layout, long first, long end) {
    if (first < 0) {
      throw unattached(target, first, end);
    }
    if (target == self) {
      self.base = regions.baseOf(first, end);
      if (self.base == Regions.NONE) {
        throw unattached(target, first, end);
      }
      return;
    }
    // Outside an epoch the target may have freed the window, and would never answer.
    epochs.require(target);
    Operation check = operations.take();
    route(check, target, Fragment.CHECK, end, false, true).setRange(layout, true, first, 0);
    ServiceCollectives.run(check);
  }

  static Failure unattached(Target target, long first, long end) {
    return target.outside(first, end, "where no one attached buffer holds them all");
  }

  /** Starts a request that moves no bytes. */
  void request(Target target, int kind, long argument) {
    Operation operation = operations.take();
    route(operation, target, kind, argument, false, false);
    operation.start();
    operation.dispose();
  }

  private WindowAccess route(
      Operation operation,
      Target target,
      int kind,
      long argument,
      boolean fetches,
      boolean reportsError) {
    WindowAccess access = pool.isEmpty() ? new WindowAccess(this) : pool.removeLast();
    access.init(target, kind, argument, fetches, reportsError);
    operation.route(communicator, communicator.channel(), access);
    operation.listen(access);
    return access;
  }

  void recycle(WindowAccess access) {
    if (pool.size() < MAX_POOLED) {
      pool.addLast(access);
    }
  }

  Target target(int rank) {
    if (rank < 0 || rank >= targets.length) {
      throw new Failure(
          ErrorClass.RANK,
          "the target is rank " + rank + "; pass 0 to " + (targets.length - 1) + ", or PROC_NULL");
    }
    return targets[rank];
  }

  Target[] targetsOf(int[] processes) {
    for (int rank = byProcess.size(); rank < targets.length; rank++) {
      byProcess.put(communicator.team().processes()[rank], targets[rank]);
    }
    Target[] group = new Target[processes.length];
    for (int i = 0; i < group.length; i++) {
      Target member = byProcess.get(processes[i]);
      if (member == null) {
        throw new Failure(
            ErrorClass.GROUP,
            "rank " + i + " of the group is not in the window; pass a subgroup of getGroup()");
      }
      group[i] = member;
    }
    return group;
  }

  /** Returns whether RDMA reaches a range of a target. It connects on first use. */
  boolean usesRdma(Target target, RdmaPath.Range range) {
    byte[] key = range.key;
    if (key != null) {
      range.key = null;
      range.remote = rdmaPath().rma.openRemote(communicator.team().processes()[target.rank], key);
    }
    return range.remote != 0;
  }

  RdmaPath rdmaPath() {
    return Objects.requireNonNull(rdmaPath);
  }

  /** Returns a buffer for the fetched bytes of one fragment. */
  long fetchBuffer() {
    if (fetchBuffer == 0) {
      fetchBuffer = Memory.allocate(Fragment.MAX_BYTES);
    }
    return fetchBuffer;
  }

  void barrier() {
    communicator.enterCollective();
    ServiceCollectives.run(ServiceCollectives.barrier(communicator));
  }

  /** Waits until no rank uses the window, and releases its resources. */
  public void free() {
    epochs.awaitAccesses(targets);
    barrier();
    if (rdmaPath != null) {
      rdmaPath.close();
    }
    messagePath.close();
    for (Target target : targets) {
      if (target.segment != null) {
        target.segment.unmap();
      }
    }
    Memory.free(fetchBuffer);
    regions.clear();
    releaseArenas();
    operations.addServices(needsPolling ? -1 : 0);
    operations.unwatch(this);
    communicator.free();
  }
}
