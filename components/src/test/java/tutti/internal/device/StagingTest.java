package tutti.internal.device;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotNull;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertTrue;

import java.util.Arrays;
import java.util.List;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;
import tutti.internal.Failure;
import tutti.internal.datatype.Element;
import tutti.internal.datatype.Layout;
import tutti.internal.memory.Memory;
import tutti.internal.operand.Operand;
import tutti.internal.operation.Driver;
import tutti.internal.operation.Operation;
import tutti.internal.operation.OperationPool;
import tutti.internal.progress.RefCounted;

/** What drivers see of device operands. Here they only start, and the test finishes for them. */
public class StagingTest extends OnFakeDevice {
  private static final Layout BYTE = Layout.of(Element.BYTE);
  private static final Layout EVERY_OTHER = Layout.resized(BYTE, 0, 2);

  private Operation operation;
  private Operand input;
  private Operand output;
  private int started;
  private final Driver host = ignored -> started++;

  private static final class OnDevice implements Driver {
    @Override
    public void start(Operation operation) {}

    @Override
    public boolean takesDeviceMemory() {
      return true;
    }
  }

  @BeforeMethod
  public void takeOperation() {
    operation = new OperationPool().take();
    input = operation.input();
    output = operation.output();
    started = 0;
  }

  @AfterMethod
  public void nothingIsLent() {
    assertEquals(operation.pool().blocks().inUse(), 0);
    operation.pool().blocks().trim();
  }

  @Test
  public void aSmallRunIsStagedInThePinnedChunkItself() {
    bind(input, holding(new byte[] {1, 2, 3, 4}).slice(1, 3), Operand.READ, 2, BYTE);
    start(host);
    assertTrue(device.pinned.contains(input.at()));
    assertEquals(seen(input), new byte[] {2, 3});
    operation.finish();
    assertEquals(device.copies, 1);
  }

  @Test
  public void aShortMessageWritesOnlyWhatArrived() {
    for (Layout layout : new Layout[] {BYTE, EVERY_OTHER}) {
      DeviceRange region = holding(new byte[6]);
      operation.dispose();
      bind(output, region, Operand.WRITE, 3, layout);
      start(host);
      deliver(7, 8, 9);
      operation.message().matched(0, 0, 2);
      operation.finish();
      byte[] expected = layout.isPlain() ? new byte[] {7, 8} : new byte[] {7, 0, 8};
      assertEquals(contents(region), Arrays.copyOf(expected, 6));
    }
  }

  @Test
  public void displacedBlocksLieAsEachKindOfDriverNeeds() {
    DeviceRange region = holding(new byte[] {1, 2, 3, 4, 5, 6, 7, 8});
    output.table().reset(2);
    output.table().add("counts", 2, 4, 1, BYTE);
    output.table().add("counts", 1, 1, 1, BYTE);
    output.bindWithDispls("buf", argument(region.slice(1, 7)), Operand.READ | Operand.WRITE);
    input.alias(output, 1);
    for (int round = 0; round < 2; round++) {
      start(new OnDevice());
      assertTrue(input.isDeviceReady() && output.isDeviceReady());
      operation.openOnDevice();
      assertEquals(input.handle(), region.handle());
      assertEquals(input.at(), 2);
      assertEquals(output.at() + output.offset(0), 5);
      operation.finish();

      device.bytesOnBus = 0;
      start(new OnDevice());
      operation.handTo(host);
      assertEquals(seen(input), new byte[] {3});
      assertEquals(device.bytesOnBus, 1, "only this rank's block is read");
      assertTrue(output.allows(0, 3, true) && !output.allows(0, 4, true));
      deliver(-1, -2);
      operation.finish();
      assertEquals(contents(region), new byte[] {1, 2, 3, 4, 5, -1, -2, 8});
    }
  }

  @Test
  public void onlyOpenDeviceMemoryWithoutGapsIsReady() {
    DeviceRange region = heap.allocate(8);
    bind(input, region, Operand.READ, 4, EVERY_OTHER);
    output.bind("buf", new byte[4], Operand.WRITE, 4, 1, BYTE, "BYTE");
    start(new OnDevice());
    assertFalse(input.isDeviceReady() || output.isDeviceReady());
    operation.finish();
    operation.dispose();

    bind(input, region, Operand.READ, 4, BYTE);
    region.close();
    start(new OnDevice());
    assertFalse(input.isDeviceReady());
    assertTrue(output.isDeviceReady());
    operation.handTo(host);
    assertNotNull(operation.failure());
    assertEquals(started, 1);
    operation.finish();
    assertEquals(device.copies, 0);
  }

  @Test
  public void theDriverPlaysOnAfterAFaultOnTheWayIn() {
    DeviceRange region = holding(new byte[] {1, 2});
    bind(output, region, Operand.READ | Operand.WRITE, 2, BYTE);
    input.alias(output, Operand.WHOLE);
    device.copiesUntilFault = 0;
    start(host);
    assertEquals(started, 1);
    assertTrue(operation.isActive() && operation.failure() instanceof Failure);
    deliver(5, 6);
    operation.finish();
    assertEquals(contents(region), new byte[] {1, 2});
  }

  @Test
  public void aFaultOnTheWayOutFailsTheOperationAndStillFrees() {
    DeviceRange region = heap.allocate(2);
    bind(output, region, Operand.WRITE, 2, BYTE);
    start(host);
    region.close();
    assertNull(operation.failure());
    assertEquals(device.allocations.size(), 1);
    device.copiesUntilFault = 0;
    operation.finish();
    assertTrue(operation.failure() instanceof Failure);
    assertEquals(operation.message().delivered(), 0);
    assertEquals(device.allocations.size(), 0);
  }

  @Test
  public void anAliasIsOrderedAsItsSourceIs() {
    DeviceRange region = heap.allocate(4);
    bind(output, region.onStream(7).slice(0, 2), Operand.READ | Operand.WRITE, 2, BYTE);
    input.alias(output, Operand.WHOLE);
    device.programWork.add(() -> contents(region)[0] = 1);
    start(new OnDevice());
    device.programWork.add(() -> contents(region)[1] = 2);
    assertEquals(device.recordedOn, List.of(7L));
    assertTrue(input.isStreamOrdered());
    assertFalse(input.isProgramDone());

    Stream stream = device.stream();
    input.orderAfterProgram(stream);
    input.orderProgramAfter(stream);
    stream.close();
    assertTrue(input.isProgramDone());
    assertEquals(contents(region), new byte[] {1, 0, 0, 0});
    assertEquals(device.heldBack, List.of(7L));
    operation.finish();
  }

  @Test
  public void onlyANamedStreamWaitsForOurs() {
    bind(input, heap.allocate(4), Operand.READ, 4, BYTE);
    bind(output, heap.allocate(4).onStream(7), Operand.WRITE, 0, BYTE);
    device.programWork.add(() -> {});
    start(new OnDevice());
    assertEquals(device.recordedOn, List.of(Device.DEFAULT_STREAM));
    assertFalse(input.isStreamOrdered());
    assertTrue(output.isStreamOrdered() && output.isProgramDone());
    assertNull(output.retainBeyondFinish());
    Stream stream = device.stream();
    output.orderAfterProgram(stream);
    input.orderProgramAfter(stream);
    output.orderProgramAfter(stream);
    stream.close();
    assertFalse(input.isProgramDone());
    assertEquals(device.heldBack, List.of());
    operation.finish();
  }

  @Test
  public void closedMemoryCanOutlastItsOperation() {
    DeviceRange region = heap.allocate(4);
    bind(input, region, Operand.READ, 4, BYTE);
    start(new OnDevice());
    region.close();
    Runnable release = input.retainBeyondFinish();
    operation.finish();
    assertEquals(device.allocations.size(), 1);
    release.run();
    assertEquals(device.allocations.size(), 0);
  }

  @Test
  public void aBadStreamFailsTheOperationAndStillFrees() {
    DeviceRange region = heap.allocate(4);
    bind(input, region.onStream(FakeDevice.DESTROYED_STREAM), Operand.READ, 4, BYTE);
    start(new OnDevice());
    assertFalse(input.isDeviceReady());
    operation.handTo(host);
    assertTrue(operation.failure() instanceof Failure);
    operation.finish();
    region.close();
    assertEquals(device.allocations.size(), 0);
    assertEquals(device.copies, 0);
  }

  @Test
  public void overlapIsFoundThroughSlicesAndWraps() {
    DeviceRange region = heap.allocate(16);
    assertTrue(overlap(region.slice(0, 8), region.slice(7, 8)));
    assertFalse(overlap(region.slice(0, 8), region.slice(8, 8)));
    assertTrue(overlap(region, heap.wrap(region.handle(), 16)));
    assertTrue(input.startsWith(output));
    assertFalse(overlap(region, heap.wrap(region.handle() + 4, 8)), "handles are only names");
    device.addresses = true;
    assertTrue(overlap(region, heap.wrap(region.handle() + 4, 8)));
    assertFalse(input.startsWith(output));
    assertFalse(overlap(region.slice(12, 4), heap.wrap(region.handle() + 4, 8)));
  }

  private boolean overlap(DeviceRange read, DeviceRange written) {
    operation.dispose();
    bind(input, read, Operand.READ, read.bytes(), BYTE);
    bind(output, written, Operand.WRITE, written.bytes(), BYTE);
    assertEquals(output.overlaps(input), input.overlaps(output));
    return input.overlaps(output);
  }

  private static Object argument(DeviceRange region) {
    return new DeviceArgument(region) {};
  }

  private static void bind(
      Operand operand, DeviceRange region, int access, long count, Layout layout) {
    operand.bind("buf", argument(region), access, count, 1, layout, "the type");
  }

  private void start(Driver driver) {
    RefCounted owner =
        new RefCounted() {
          @Override
          protected void destroy() {}
        };
    operation.route(owner, null, driver);
    operation.start();
  }

  private static byte[] seen(Operand operand) {
    byte[] bytes = new byte[(int) operand.bytes()];
    Memory.copy(operand.array(), operand.at(), bytes, 0, bytes.length);
    return bytes;
  }

  private void deliver(int... values) {
    for (int i = 0; i < values.length; i++) {
      Memory.copy(new byte[] {(byte) values[i]}, 0, output.array(), output.at() + i, 1);
    }
  }
}
