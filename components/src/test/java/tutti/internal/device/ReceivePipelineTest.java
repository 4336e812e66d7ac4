package tutti.internal.device;

import static org.testng.Assert.assertEquals;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.internal.datatype.Element;
import tutti.internal.datatype.Layout;
import tutti.internal.memory.Memory;

/** Over several rails, which no job of the tests has, fragments arrive in any order. */
public class ReceivePipelineTest extends OnFakeDevice {
  private static final int FRAGMENT = 8191;

  @DataProvider
  public Object[][] vectors() {
    return new Object[][] {{1, 3 << 20, 0}, {100_000, 24, 25}, {70, 50_001, 60_000}};
  }

  @Test(dataProvider = "vectors")
  public void takesFragmentsInAnyOrder(int count, int length, int stride) {
    Layout layout = Layout.vector(count, length, stride, Layout.of(Element.BYTE));
    long size = layout.size();
    long message = Memory.allocate(size);
    Memory.copy(noise(size, 1), 0, null, message, size);
    byte[] expected = noise(layout.trueExtent(), 2);
    DeviceRange range = holding(expected);
    layout.unpack(null, message, expected, 0, 0, size);

    List<Long> offsets = new ArrayList<>();
    for (long offset = 0; offset < size; offset += FRAGMENT) {
      offsets.add(offset);
    }
    Collections.shuffle(offsets.subList(2, offsets.size()), new Random(3));
    try (Event programWork = range.record()) {
      MessagePipeline pipeline = new ReceivePipeline(range, layout, programWork);
      for (long offset : offsets) {
        pipeline.move(offset, message + offset, Math.min(FRAGMENT, size - offset));
      }
      pipeline.finish();
      pipeline.close();
    }
    Memory.free(message);
    assertEquals(contents(range), expected);
    assertEquals(device.pinned.size(), 2);
  }
}
