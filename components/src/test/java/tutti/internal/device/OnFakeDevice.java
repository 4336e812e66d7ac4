package tutti.internal.device;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.Random;
import java.util.Set;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import tutti.internal.jni.NativeLibrary;

/** Gives each test a fresh heap, and checks that closing it leaves nothing of staging. */
public abstract class OnFakeDevice {
  FakeDevice device;
  DeviceHeap heap;

  @BeforeMethod
  public void openHeap() {
    NativeLibrary.loadCore();
    device = new FakeDevice();
    heap = new DeviceHeap(device);
  }

  @AfterMethod
  public void closeHeap() {
    heap.close();
    assertTrue(device.allocations.values().stream().noneMatch(OnFakeDevice::isScratch));
    assertEquals(device.pinned, Set.of());
    assertEquals(device.streams.get(), 0);
    assertEquals(device.events.get(), 0);
    assertEquals(heap.chunksInUse(), 0);
  }

  private static boolean isScratch(byte[] allocation) {
    return allocation.length == PinnedPool.CHUNK_BYTES;
  }

  static byte[] noise(long bytes, int seed) {
    byte[] noise = new byte[(int) bytes];
    new Random(seed).nextBytes(noise);
    return noise;
  }

  DeviceRange holding(byte[] bytes) {
    DeviceRange region = heap.allocate(bytes.length);
    System.arraycopy(bytes, 0, contents(region), 0, bytes.length);
    return region;
  }

  byte[] contents(DeviceRange region) {
    return device.bytesOf(region.handle());
  }
}
