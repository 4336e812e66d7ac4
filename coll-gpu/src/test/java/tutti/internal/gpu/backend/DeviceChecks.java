package tutti.internal.gpu.backend;

import static tutti.internal.gpu.backend.DeviceFixture.check;
import static tutti.internal.gpu.backend.DeviceFixture.refused;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import tutti.internal.ErrorClass;
import tutti.internal.datatype.Element;
import tutti.internal.device.Device;
import tutti.internal.device.Event;
import tutti.internal.device.Stream;
import tutti.internal.reduce.Kernel;
import tutti.internal.reduce.Operator;

/**
 * What every back end's {@link Device} and {@link Stream} must do. It needs only Tutti's classes:
 *
 * <pre>java tutti.internal.gpu.backend.DeviceChecks cuda|hip|opencl [contract] [reductions]</pre>
 */
public final class DeviceChecks {
  private final DeviceFixture fixture;
  private final Device device;
  private final Stream stream;
  private final Random random = new Random(1);

  DeviceChecks(DeviceFixture fixture) {
    this.fixture = fixture;
    device = fixture.device;
    stream = fixture.stream;
  }

  /** Runs the parts that are named, or both, on device 0, and throws at the first fault. */
  public static void main(String[] args) {
    check(args.length > 0, "the first argument names a back end");
    List<String> all = List.of("contract", "reductions");
    List<String> parts = args.length == 1 ? all : List.of(args).subList(1, args.length);
    check(all.containsAll(parts), parts + " are among " + all);
    Backend backend = backend(args[0]);
    check(backend.count() > 0, "there is a device");
    try (DeviceFixture fixture = new DeviceFixture(backend.open(0))) {
      check(fixture.device.backend().equals(args[0]), "the device names its back end");
      DeviceChecks checks = new DeviceChecks(fixture);
      if (parts.contains("contract")) {
        checks.contract();
      }
      if (parts.contains("reductions")) {
        checks.everyReduction();
      }
      System.out.println(args[0] + ": " + parts + " passed on " + fixture.device.name());
    }
  }

  private static Backend backend(String name) {
    return List.of(Cuda.cuda(), Cuda.hip(), new OpenCl()).stream()
        .filter(backend -> backend.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("no back end is called " + name));
  }

  void contract() {
    describesItself();
    copiesInOrder();
    marksGrow();
    ordersWithTheProgram();
    survivesRunningOut();
    checksForeignMemory();
    movesRuns();
    servesThreads();
    new ReductionChecks(fixture, Operator.MAXLOC, Element.SHORT_INT).longChain();
  }

  void everyReduction() {
    for (Operator operator : Operator.values()) {
      for (Element element : Element.values()) {
        if (Kernel.of(operator, element) != null) {
          new ReductionChecks(fixture, operator, element).shapes();
        } else {
          refused(
              ErrorClass.OP,
              operator + " of " + element,
              () -> stream.reduce(operator, element, new long[4], 2, 0, 0, 0));
        }
      }
    }
  }

  private void describesItself() {
    check(!device.name().isBlank(), "the device has a name");
    check(device.ordinal() == 0, "the device knows its number");
    check(stream.handle() != 0, "the stream has a handle");
    boolean[] ran = {false};
    device.whileCurrent(() -> ran[0] = true);
    check(ran[0], "whileCurrent runs its calls");
  }

  /** Each copy reads what the one before wrote, and none is waited for. */
  private void copiesInOrder() {
    byte[] image = noise(301 * 1001);
    long handle = fixture.put(image);
    for (int i = 0; i < 300; i++) {
      stream.copy(handle, i * 1001L, handle, (i + 1) * 1001L, 1000 - i);
      System.arraycopy(image, i * 1001, image, (i + 1) * 1001, 1000 - i);
    }
    long pinned = device.allocatePinned(100);
    stream.download(handle, 300_301, pinned + 3, 97);
    stream.upload(pinned + 4, handle, 5, 96);
    System.arraycopy(image, 300_302, image, 5, 96);
    stream.copy(handle, 0, handle, 9, 0);
    stream.upload(pinned, handle, 0, 0);
    stream.download(handle, 0, pinned, 0);
    fixture.expectAndFree(handle, image, "a chain of copies");
    device.freePinned(pinned);
  }

  private void marksGrow() {
    Stream own = device.stream();
    check(own.reached(0), "mark 0 is reached");
    own.await(own.mark());
    byte[] image = noise(2000);
    long handle = fixture.put(image);
    own.copy(handle, 0, handle, 500, 500);
    long first = own.mark();
    own.copy(handle, 0, handle, 1000, 500);
    long second = own.mark();
    check(0 < first && first < second, "marks grow");
    long deadline = System.nanoTime() + 60_000_000_000L;
    while (!own.reached(second)) {
      check(System.nanoTime() - deadline < 0, "polling alone reaches a mark");
      Thread.onSpinWait();
    }
    check(own.reached(first) && own.reached(second), "marks stay reached");
    own.copy(handle, 0, handle, 1500, 500);
    own.close();
    Arrays.asList(500, 1000, 1500).forEach(at -> System.arraycopy(image, 0, image, at, 500));
    fixture.expectAndFree(handle, image, "work queued before a close");
  }

  /**
   * A second stream stands for the program's. Each link of a chain reads the other's last write.
   */
  private void ordersWithTheProgram() {
    Stream program = device.stream();
    device.checkStream(program.handle());
    int link = 1 << 20;
    byte[] image = noise(17 * link);
    long handle = fixture.put(image);
    for (int at = 0; at < 16 * link; at += 2 * link) {
      program.copy(handle, at, handle, at + link, link);
      try (Event written = device.record(program.handle())) {
        stream.waitFor(written);
      }
      stream.copy(handle, at + link, handle, at + 2 * link, link);
      stream.orderBefore(program.handle());
      System.arraycopy(image, 0, image, at + link, link);
      System.arraycopy(image, 0, image, at + 2 * link, link);
    }
    for (long programStream : new long[] {program.handle(), Device.DEFAULT_STREAM}) {
      try (Event queued = device.record(programStream)) {
        long deadline = System.nanoTime() + 60_000_000_000L;
        while (!queued.reached()) {
          check(System.nanoTime() - deadline < 0, "polling alone reaches an event");
          Thread.onSpinWait();
        }
        stream.waitFor(queued);
      }
    }
    fixture.expectAndFree(handle, image, "a chain of copies on two streams");
    program.close();
    for (long junk : new long[] {3, 1000, -8}) {
      refused(ErrorClass.ARG, "stream " + junk, () -> device.checkStream(junk));
    }
  }

  private void survivesRunningOut() {
    for (long bytes : new long[] {1L << 50, Long.MAX_VALUE}) {
      refused(ErrorClass.NO_MEM, bytes + " bytes", () -> device.allocate(bytes));
    }
    byte[] one = {42};
    fixture.expectAndFree(fixture.put(one), one, "an allocation after one that failed");
  }

  private void checksForeignMemory() {
    long handle = device.allocate(1000);
    device.checkForeign(handle, 1000);
    refused(ErrorClass.BUFFER, "too many bytes", () -> device.checkForeign(handle, 1L << 40));
    for (long junk : new long[] {0, 1, 4096, -8, 0xdead_beef_0000L, device.context()}) {
      refused(ErrorClass.BUFFER, "handle " + junk, () -> device.checkForeign(junk, 8));
    }
    device.free(handle);
  }

  private void movesRuns() {
    for (boolean packs : new boolean[] {true, false}) {
      moveRuns(1, 1, 1, packs);
      moveRuns(1, 100_000, 1, packs);
      moveRuns(3000, 3, 1, packs);
      moveRuns(500, 70, 1, packs);
      moveRuns(500, 9, 4, packs);
      moveRuns(500, 9, 16, packs);
    }
  }

  /** Runs of up to {@code longest} units lie in falling order, with gaps between them. */
  private void moveRuns(int runs, int longest, int unit, boolean packs) {
    int pitch = (longest + 2) * unit;
    int packedOffset = 3 * unit;
    byte[] spread = noise(runs * pitch);
    byte[] packed = noise(runs * pitch + packedOffset);
    long spreadHandle = fixture.put(spread);
    long packedHandle = fixture.put(packed);
    ByteBuffer table = ByteBuffer.allocate(16 + 16 * runs).order(ByteOrder.nativeOrder());
    table.position(16);
    int end = packedOffset;
    for (int run = runs - 1; run >= 0; run--) {
      int at = run * pitch + random.nextInt(2) * unit;
      int bytes = (1 + random.nextInt(longest)) * unit;
      if (packs) {
        System.arraycopy(spread, at, packed, end, bytes);
      } else {
        System.arraycopy(packed, end, spread, at, bytes);
      }
      end += bytes;
      table.putLong(at).putLong(end);
    }
    long tableHandle = fixture.put(table.array());
    stream.moveRuns(tableHandle, 16, 0, spreadHandle, packedHandle, 0, 0, packs);
    stream.moveRuns(
        tableHandle, 16, runs, spreadHandle, packedHandle, packedOffset, end - packedOffset, packs);
    String what = (packs ? "packing " : "unpacking ") + runs + " runs in units of " + unit;
    fixture.expectAndFree(spreadHandle, spread, what);
    fixture.expectAndFree(packedHandle, packed, what);
    fixture.expectAndFree(tableHandle, table.array(), what);
  }

  /** Threads with a stream each race to build one kernel, and then to launch it. */
  private void servesThreads() {
    Runnable work =
        () -> {
          DeviceFixture own = new DeviceFixture(device);
          new ReductionChecks(own, Operator.SUM, Element.FLOAT).shapes();
          own.stream.close();
        };
    IntStream.range(0, 3)
        .mapToObj(i -> CompletableFuture.runAsync(work, task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
  }

  private byte[] noise(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
