package tutti.internal.param;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.expectThrows;

import java.util.List;
import java.util.Random;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.spi.Parameter;

/** The forms that each kind of parameter accepts and refuses. */
public class ValuesTest {
  private static final Parameter<Boolean> FLAG = Parameter.flag("flag", false, "");
  private static final Parameter<Integer> RADIX = Parameter.integer("radix", 4, 2, 8, "");
  private static final Parameter<Integer> ANY =
      Parameter.integer("any", 0, Integer.MIN_VALUE, Integer.MAX_VALUE, "");
  private static final Parameter<Long> SIZE = Parameter.size("size", 8, 8, 1L << 41, "");
  private static final Parameter<String> CHOICE =
      Parameter.choice("choice", List.of("auto", "recursive_doubling"), "");

  @DataProvider
  Object[][] accepted() {
    return new Object[][] {
      {FLAG, " TRUE ", true},
      {FLAG, "on", true},
      {FLAG, "10", true},
      {FLAG, "-1", true},
      {FLAG, "0", false},
      {FLAG, "No", false},
      {RADIX, "2", 2},
      {RADIX, " 8\t", 8},
      {SIZE, "8 B", 8L},
      {SIZE, "64k", 65536L},
      {SIZE, "64 KB", 65536L},
      {SIZE, "1.5 MiB", 1572864L},
      {SIZE, "1.1k", 1126L},
      {SIZE, "2T", 1L << 41},
      {CHOICE, "Recursive-Doubling", "recursive_doubling"},
      {Parameter.text("text", "", ""), " Some/Path ", "Some/Path"},
    };
  }

  @Test(dataProvider = "accepted")
  public void reads(Parameter<?> parameter, String text, Object value) {
    assertEquals(parameter.parse(text), value);
  }

  @DataProvider
  Object[][] refused() {
    return new Object[][] {
      {FLAG, List.of("", "maybe", "1.0"), "true or false"},
      {RADIX, List.of("1", "9", "4k", "4294967300"), "a whole number from 2 to 8"},
      {
        SIZE,
        List.of("7", "3T", "-8", "k", "8.5", "1,5M", "1.2.3k", "1e3", "8 bits", "16777217T"),
        "a size from 8 B to 2 TiB, written like 512, 64k or 1.5 MiB"
      },
      {ANY, List.of("1.5"), "a whole number"},
      {CHOICE, List.of("", "ring"), "one of auto, recursive_doubling"},
    };
  }

  @Test(dataProvider = "refused")
  public void namesTheValidForms(Parameter<?> parameter, List<String> texts, String forms) {
    for (String text : texts) {
      assertEquals(
          expectThrows(IllegalArgumentException.class, () -> parameter.parse(text)).getMessage(),
          "\"" + text + "\" is not a value of " + parameter.name() + "; give " + forms);
    }
  }

  @Test
  public void refusesBadDeclarations() {
    assertThrows(IllegalArgumentException.class, () -> Parameter.flag("my.flag", true, ""));
    assertThrows(IllegalArgumentException.class, () -> Parameter.flag("", true, ""));
    assertThrows(IllegalArgumentException.class, () -> Parameter.integer("n", 0, 1, 2, ""));
    assertThrows(IllegalArgumentException.class, () -> Parameter.size("n", 3, 1, 2, ""));
    assertThrows(IllegalArgumentException.class, () -> Parameter.choice("c", List.of(), ""));
  }

  @Test
  public void formatsInTheLargestWholeUnit() {
    assertEquals(Sizes.format(0), "0 B");
    assertEquals(Sizes.format(1536), "1536 B");
    assertEquals(Sizes.format(65536), "64 KiB");
    assertEquals(Sizes.format(1L << 50), "1024 TiB");
  }

  @Test
  public void everySizeSurvivesFormatting() {
    Random random = new Random(1);
    for (int i = 0; i < 10_000; i++) {
      long bytes = (random.nextLong() << random.nextInt(64)) >>> (1 + random.nextInt(63));
      assertEquals(Sizes.parse(Sizes.format(bytes)), bytes);
    }
  }
}
