package tutti.internal.launch;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNull;

import org.testng.annotations.Test;

public class ProcessMappingTest {
  private static void assertPlaces(String mapping, int... hosts) {
    assertEquals(ProcessMapping.hosts(mapping, hosts.length), hosts, mapping);
  }

  @Test
  public void blocksPlaceProcessesAndRepeat() {
    assertPlaces("(vector,(0,1,3))", 0, 0, 0);
    assertPlaces("(vector,(0,2,1))", 0, 1, 0, 1, 0);
    assertPlaces("(vector,(0,2,2),(2,1,1))", 0, 0, 1, 1, 2, 0, 0);
    assertPlaces("(vector,(0,2147483647,2147483647))", 0, 0);
  }

  @Test
  public void hydraAlsoWritesSingleHostsAndRepetitions() {
    assertPlaces("(vector,(0,2,1),0)", 0, 1, 0);
    assertPlaces("(vector,[(0,1,2),1]x2,0)", 0, 0, 1, 0, 0, 1, 0);
    assertPlaces("(vector,(0,2,1)x2,[[3]x2,4]x2000000000)", 0, 1, 0, 1, 3, 3, 4, 3);
  }

  @Test
  public void otherTextsPlaceNothing() {
    String[] items = {
      "",
      "(0,1)",
      "(0,0,1)",
      "(0,1,0)",
      "(-1,1,1)",
      "(0,1,1),",
      "(0,1,1))",
      "[0",
      "0x0",
      "0x",
      "a",
      "99999999999",
      "[".repeat(100_000)
    };
    for (String item : items) {
      assertNull(ProcessMapping.hosts("(vector," + item + ")", 2), item);
    }
    assertNull(ProcessMapping.hosts("", 2));
    assertNull(ProcessMapping.hosts("(vector,(0,1,2)", 2));
  }
}
