package tutti.internal.device;

import static org.testng.Assert.assertNotNull;
import static org.testng.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.datatype.Element;
import tutti.internal.memory.Memory;
import tutti.internal.reduce.Operator;

/** A device whose allocations are arrays, and whose streams work as late as they may. */
final class FakeDevice implements Device {
  static final long DESTROYED_STREAM = -1;

  final Map<Long, byte[]> allocations = new ConcurrentHashMap<>();
  final Set<Long> pinned = ConcurrentHashMap.newKeySet();
  final AtomicInteger streams = new AtomicInteger();
  final AtomicInteger events = new AtomicInteger();

  /** What the program has queued, on whichever stream. It runs when a stream waits for it. */
  final Queue<Runnable> programWork = new ArrayDeque<>();

  /** The program's streams that events were recorded on, and those that were made to wait. */
  final List<Long> recordedOn = new CopyOnWriteArrayList<>();

  final List<Long> heldBack = new CopyOnWriteArrayList<>();

  boolean addresses;
  boolean kernels = true;
  long capacity = Long.MAX_VALUE;

  /** The number of copies that succeed before one fails, if it is not negative. */
  int copiesUntilFault = -1;

  int copies;
  int launches;
  long bytesOnBus;
  int mostInFlight;

  private final AtomicLong handles = new AtomicLong();

  byte[] bytesOf(long handle) {
    byte[] bytes = allocations.get(handle);
    assertNotNull(bytes, "allocation " + handle);
    return bytes;
  }

  @Override
  public boolean hasAddresses() {
    return addresses;
  }

  @Override
  public boolean hasKernels() {
    return kernels;
  }

  @Override
  public long allocate(long bytes) {
    if (bytes > capacity - allocations.values().stream().mapToLong(used -> used.length).sum()) {
      throw new Failure(ErrorClass.NO_MEM, "the device is full");
    }
    long handle = handles.addAndGet(1L << 32);
    allocations.put(handle, new byte[(int) bytes]);
    return handle;
  }

  @Override
  public void free(long handle) {
    assertNotNull(allocations.remove(handle), "freed twice");
  }

  @Override
  public void checkForeign(long handle, long bytes) {}

  @Override
  public long allocatePinned(long bytes) {
    long address = Memory.allocate(bytes);
    pinned.add(address);
    return address;
  }

  @Override
  public void freePinned(long address) {
    assertTrue(pinned.remove(address), "unpinned twice");
    Memory.free(address);
  }

  @Override
  public Stream stream() {
    streams.incrementAndGet();
    return new LateStream();
  }

  @Override
  public void checkStream(long programStream) {}

  @Override
  public Event record(long programStream) {
    if (programStream == DESTROYED_STREAM) {
      throw new Failure(ErrorClass.ARG, "the stream is destroyed");
    }
    recordedOn.add(programStream);
    events.incrementAndGet();
    return new LateEvent();
  }

  private final class LateEvent implements Event {
    private final List<Runnable> before = List.copyOf(programWork);

    @Override
    public boolean reached() {
      return before.stream().noneMatch(programWork::contains);
    }

    @Override
    public void throwIfFailed() {}

    void reach() {
      while (!reached()) {
        programWork.remove().run();
      }
    }

    @Override
    public void close() {
      events.decrementAndGet();
    }
  }

  private final class LateStream implements Stream {
    private final Queue<Runnable> queued = new ArrayDeque<>();
    private long added;
    private long marksGiven;
    private long marksAwaited;

    private void add(Runnable work) {
      queued.add(work);
      added++;
    }

    private void cross(long address, long handle, long offset, long bytes, boolean up) {
      assertTrue(
          pinned.stream()
              .anyMatch(at -> at <= address && address + bytes <= at + PinnedPool.CHUNK_BYTES),
          "a copy leaves its pinned chunk");
      copies++;
      bytesOnBus += bytes;
      add(
          () -> {
            if (copiesUntilFault-- == 0) {
              queued.clear();
              throw new Failure(ErrorClass.OTHER, "the device fell off the bus");
            }
            byte[] memory = bytesOf(handle);
            assertTrue(offset >= 0 && offset + bytes <= memory.length, "a copy is out of range");
            Memory.copy(
                up ? null : memory,
                up ? address : offset,
                up ? memory : null,
                up ? offset : address,
                bytes);
          });
    }

    @Override
    public void upload(long from, long toHandle, long toOffset, long bytes) {
      cross(from, toHandle, toOffset, bytes, true);
    }

    @Override
    public void download(long fromHandle, long fromOffset, long to, long bytes) {
      cross(to, fromHandle, fromOffset, bytes, false);
    }

    @Override
    public void moveRuns(
        long tableHandle,
        long tableOffset,
        int runs,
        long spreadHandle,
        long packedHandle,
        long packedOffset,
        long bytes,
        boolean packs) {
      assertTrue(kernels && tableOffset % Long.BYTES == 0);
      launches++;
      add(
          () -> {
            ByteBuffer table = ByteBuffer.wrap(bytesOf(tableHandle)).order(ByteOrder.nativeOrder());
            table.position((int) tableOffset);
            byte[] spread = bytesOf(spreadHandle);
            byte[] packed = bytesOf(packedHandle);
            int start = (int) packedOffset;
            for (int run = 0; run < runs; run++) {
              int at = (int) table.getLong();
              int end = (int) table.getLong();
              if (packs) {
                System.arraycopy(spread, at, packed, start, end - start);
              } else {
                System.arraycopy(packed, start, spread, at, end - start);
              }
              start = end;
            }
          });
    }

    @Override
    public void waitFor(Event event) {
      add(((LateEvent) event)::reach);
    }

    @Override
    public void orderBefore(long programStream) {
      heldBack.add(programStream);
    }

    @Override
    public long mark() {
      mostInFlight = Math.max(mostInFlight, (int) (++marksGiven - marksAwaited));
      return added;
    }

    @Override
    public boolean reached(long mark) {
      return added - queued.size() >= mark;
    }

    @Override
    public void await(long mark) {
      marksAwaited++;
      while (!reached(mark)) {
        queued.remove().run();
      }
    }

    @Override
    public void close() {
      await(added);
      streams.decrementAndGet();
    }

    @Override
    public void copy(long fromHandle, long fromOffset, long toHandle, long toOffset, long bytes) {
      throw unused();
    }

    @Override
    public void reduce(
        Operator operator,
        Element element,
        long[] places,
        int inputs,
        long to,
        long at,
        long bytes) {
      throw unused();
    }

    @Override
    public void divide(Element element, long handle, long offset, long bytes, int divisor) {
      throw unused();
    }

    @Override
    public long handle() {
      throw unused();
    }
  }

  @Override
  public String backend() {
    throw unused();
  }

  @Override
  public String name() {
    throw unused();
  }

  @Override
  public int ordinal() {
    throw unused();
  }

  @Override
  public long identity() {
    throw unused();
  }

  @Override
  public long context() {
    throw unused();
  }

  @Override
  public byte[] export(long handle) {
    throw unused();
  }

  @Override
  public long attach(byte[] exported) {
    throw unused();
  }

  @Override
  public void detach(long handle) {
    throw unused();
  }

  @Override
  public void whileCurrent(Runnable calls) {
    throw unused();
  }

  private static AssertionError unused() {
    return new AssertionError("staging has no need of this");
  }
}
