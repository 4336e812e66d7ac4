package tutti.tests.structure;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Project;

/**
 * The main methods of the fast paths must stay too long for HotSpot to inline. Otherwise it
 * compiles them again inside each caller, which costs a cold program a tenth of a second.
 */
public class InliningTest {
  /** HotSpot's default for -XX:FreqInlineSize. */
  private static final int MOST_INLINED_BYTES = 325;

  @DataProvider
  public Object[][] methods() {
    return new Object[][] {
      {"tutti.internal.calls.FastPointToPoint", "transfer"},
      {"tutti.internal.calls.FastPointToPoint", "exchange"},
      {"tutti.internal.calls.DeferredTransfers", "tryWait"},
      {"tutti.internal.comm.FastCollective", "run"},
      {"tutti.internal.shm.ShmTransport", "deliver"},
    };
  }

  @Test(dataProvider = "methods")
  public void isTooLongToInline(String type, String method) {
    StringWriter listing = new StringWriter();
    PrintWriter out = new PrintWriter(listing);
    String[] arguments = {"-p", "-c", "-cp", Project.mpiJar().toString(), type};
    assertEquals(ToolProvider.findFirst("javap").orElseThrow().run(out, out, arguments), 0);
    String code =
        Pattern.compile("(?s) " + method + "\\([^\n]*\n +Code:.*?\n(\n|})")
            .matcher(listing.toString())
            .results()
            .map(MatchResult::group)
            .findFirst()
            .orElseThrow();
    int lastOffset =
        Pattern.compile("(?m)^ +(\\d+): [a-z]")
            .matcher(code)
            .results()
            .mapToInt(instruction -> Integer.parseInt(instruction.group(1)))
            .max()
            .orElseThrow();
    assertTrue(lastOffset >= MOST_INLINED_BYTES, method + " ends at byte " + lastOffset);
  }
}
