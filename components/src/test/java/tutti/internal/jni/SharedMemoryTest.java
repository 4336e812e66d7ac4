package tutti.internal.jni;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;
import tutti.internal.memory.Memory;

/** In another PID namespace a peer's path may lead to any file, which must then be refused. */
public class SharedMemoryTest {
  private static final int BYTES = 64 << 10;
  private static final long NONCE = 0x1234_5678_9abcL;
  private static final int ENOENT = 2;
  private static final int ESRCH = 3;

  private int descriptor;
  private long address;

  @BeforeClass
  public void create() {
    NativeLibrary.loadCore();
    descriptor = SharedMemory.create("tutti-test", BYTES);
    assertEquals(SharedMemory.reserve(descriptor, 0, BYTES), 0);
    address = SharedMemory.map(descriptor, 0, BYTES);
    Memory.view(address, BYTES).putLong(0, NONCE);
  }

  @AfterClass
  public void close() {
    SharedMemory.unmap(address, BYTES);
    SharedMemory.close(descriptor);
  }

  @Test
  public void aSecondMappingSharesTheBytes() {
    int opened = SharedMemory.open(SharedMemory.pid(), descriptor, BYTES, NONCE);
    assertTrue(opened >= 0);
    long second = SharedMemory.map(opened, 0, BYTES);
    SharedMemory.close(opened);
    Memory.view(second, BYTES).putInt(BYTES - Integer.BYTES, 77);
    SharedMemory.unmap(second, BYTES);
    assertEquals(Memory.view(address, BYTES).getInt(BYTES - Integer.BYTES), 77);
  }

  @Test
  public void anotherFileIsRefused() {
    int pid = SharedMemory.pid();
    assertEquals(SharedMemory.open(pid, descriptor, BYTES, NONCE + 1), -ESRCH);
    assertEquals(SharedMemory.open(pid, descriptor, 2L * BYTES, NONCE), -ESRCH);
    assertEquals(SharedMemory.open(pid, Integer.MAX_VALUE, BYTES, NONCE), -ENOENT);
  }
}
