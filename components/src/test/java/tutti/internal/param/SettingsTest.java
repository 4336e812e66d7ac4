package tutti.internal.param;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import org.testng.Assert.ThrowingRunnable;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.spi.Parameter;

/** The four sources, the file's syntax and lists of components. */
public class SettingsTest {
  private static final Parameter<Integer> RADIX = Parameter.integer("tree_radix", 2, 2, 9, "");
  private static final Parameter<String> COLL = Parameter.text("coll", "", "");
  private static final List<Parameter<?>> KNOWN = List.of(RADIX, COLL);
  private static final List<String> COMPONENTS = List.of("base", "hcoll");

  private final Properties properties = new Properties();
  private final Map<String, String> environment = new HashMap<>();
  private Path home;
  private Path file;

  @BeforeMethod
  void makeHome() throws IOException {
    home = Files.createTempDirectory("home");
    file = Files.createDirectory(home.resolve(".tutti")).resolve("params.conf");
    properties.clear();
    environment.clear();
    environment.put("HOME", home.toString());
  }

  @AfterMethod
  void removeHome() throws IOException {
    Files.deleteIfExists(file);
    Files.delete(file.getParent());
    Files.delete(home);
  }

  private Settings load() {
    return new Settings(properties, environment);
  }

  private void assertRadix(int value, String source) {
    assertEquals(load().get(RADIX), value);
    assertEquals(load().sourceOf(RADIX), source);
  }

  private static void assertFails(String start, ThrowingRunnable action) {
    Failure failure = expectThrows(Failure.class, action);
    assertEquals(failure.errorClass(), ErrorClass.ARG);
    assertTrue(failure.getMessage().startsWith(start), failure.getMessage());
  }

  @Test
  public void eachSourceOverridesTheWeakerOnes() throws IOException {
    assertRadix(2, "default");
    Files.writeString(file, "tree_radix = 9\r\ntree_radix = 3\r\n");
    assertRadix(3, file + ":2");
    environment.put("OMPI_MCA_tree_radix", "4");
    environment.put("TUTTI_TREE_RADIX", "");
    assertRadix(4, "--mca tree_radix");
    environment.put("TUTTI_TREE_RADIX", "5");
    assertRadix(5, "TUTTI_TREE_RADIX");
    properties.put("tutti.tree_radix", "6");
    assertRadix(6, "-Dtutti.tree_radix");
  }

  @Test
  public void aValueIsReadOnce() {
    Settings settings = load();
    settings.check(KNOWN, false);
    properties.put("tutti.tree_radix", "6");
    assertEquals(settings.get(RADIX), 2);
  }

  @Test
  public void aBadValueNamesItsSource() {
    environment.put("TUTTI_TREE_RADIX", "ten");
    assertFails(
        "TUTTI_TREE_RADIX: \"ten\" is not a value of tree_radix; give a whole number from 2 to 9",
        () -> load().check(KNOWN, false));
  }

  @Test
  public void unknownNamesGetTheNearestKnownOne() throws IOException {
    properties.put("tutti.tree.radix", "3");
    properties.put("tutti.coll", "base");
    environment.put("TUTTI_coll", "base");
    environment.put("TUTTI_TREE_RADIX", "3");
    environment.put("OMPI_MCA_btl", "self");
    Files.writeString(file, "coll = base\ncol = base");
    String middle = " is not a parameter and is ignored; the nearest is ";
    assertEquals(
        load().warnings(KNOWN),
        List.of(
            "-Dtutti.tree.radix" + middle + "-Dtutti.tree_radix",
            "TUTTI_coll" + middle + "TUTTI_COLL",
            file + ":2: col" + middle + "coll"));
  }

  @DataProvider
  Object[] spellings() {
    return new Object[] {
      "tree_radix=3\ncoll=a#b",
      "\ufefftree_radix = 3\r\ncoll = a#b\r\n",
      "tree_radix = 3\rcoll = a#b\r",
      "# radix = 4\n\n\t TREE_Radix\u00a0=\t3 # why\n  Coll = a#b  \n\n",
      "\"tree_radix\" = '3'\ncoll = \"a#b\"# isn't a = b",
      "tree_radix\u202f=\u20073\u200b\ncoll = “a#b” # it’s pasted",
    };
  }

  @Test(dataProvider = "spellings")
  public void aFileReadsTheSameHoweverItIsTyped(String text) throws IOException {
    for (Charset charset :
        List.of(StandardCharsets.UTF_8, StandardCharsets.UTF_16LE, StandardCharsets.UTF_16BE)) {
      Files.writeString(
          file, charset.equals(StandardCharsets.UTF_8) ? text : "\ufeff" + text, charset);
      assertEquals(load().get(RADIX), 3);
      assertEquals(load().get(COLL), "a#b");
      assertEquals(load().warnings(KNOWN), List.of());
    }
  }

  @Test
  public void anotherEncodingMattersOnlyOutsideComments() throws IOException {
    Files.writeString(file, "tree_radix = 3 # größer", StandardCharsets.ISO_8859_1);
    assertRadix(3, file + ":1");
    Files.writeString(file, "coll = größer", StandardCharsets.ISO_8859_1);
    assertFails(file + ":1: \"gr\ufffd\ufffder\" is in an unknown encoding", this::load);
  }

  @Test
  public void namesKeepTheirDotsInTurkey() throws IOException {
    Locale usual = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag("tr-TR"));
    try {
      Files.writeString(file, "TREE_RADIX = 3");
      assertRadix(3, file + ":1");
      environment.put("TUTTI_TREE_RADIX", "4");
      assertRadix(4, "TUTTI_TREE_RADIX");
      assertEquals(load().warnings(KNOWN), List.of());
    } finally {
      Locale.setDefault(usual);
    }
  }

  /** The pipe has no writer, so opening it would never return. */
  @Test(timeOut = 60_000)
  public void onlyRegularFilesAreOpened() throws IOException, InterruptedException {
    assertEquals(new ProcessBuilder("mkfifo", file.toString()).start().waitFor(), 0);
    assertFails("param_file: " + file + " is a pipe, socket or device; name a", this::load);
    environment.put("TUTTI_PARAM_FILE", "/dev/zero");
    assertFails("TUTTI_PARAM_FILE: /dev/zero is a pipe, socket or device", this::load);
    environment.put("TUTTI_PARAM_FILE", home.toString());
    assertFails("TUTTI_PARAM_FILE: " + home + " is a folder", this::load);
    environment.put("TUTTI_PARAM_FILE", "/dev/null");
    assertRadix(2, "default");
  }

  @Test
  public void ofMpirunsOptionsOnlyAMisspeltDiagnosisGetsAWarning() {
    environment.put("OMPI_MCA_diag_check", "1");
    environment.put("OMPI_MCA_diag_chek", "1");
    environment.put("OMPI_MCA_btl", "self");
    assertEquals(
        load().warnings(List.of(RADIX, Parameter.flag("diag_check", false, ""))),
        List.of(
            "--mca diag_chek is not a parameter and is ignored; the nearest is --mca diag_check"));
  }

  @Test
  public void aPrefixInAnotherLetterCaseGetsAWarning() {
    properties.put("Tutti.coll", "base");
    assertEquals(
        load().warnings(KNOWN),
        List.of("-DTutti.coll is not a parameter and is ignored; the nearest is -Dtutti.coll"));
  }

  @Test
  public void aMalformedLineIsNamed() throws IOException {
    for (String line : List.of("coll base", "= 3", "coll = 'a", "coll = 'a' b", "param_file = x")) {
      Files.writeString(file, "# first\n" + line);
      assertFails(file + ":2: ", this::load);
    }
  }

  @Test
  public void aControlCharacterIsShown() throws IOException {
    Files.writeString(file, "\033[32m# copied from a terminal");
    assertFails(file + ":1: \"^[[32m# copied", this::load);
  }

  @Test
  public void unfitFilesAreRefused() throws IOException {
    environment.put("TUTTI_PARAM_FILE", "~/.tutti/params.conf");
    assertFails("TUTTI_PARAM_FILE: cannot read " + file, this::load);
    Files.writeString(file, "coll = base", StandardCharsets.UTF_16LE);
    assertFails("TUTTI_PARAM_FILE: " + file + " holds NUL", this::load);
    Files.writeString(file, "#".repeat(TextFile.MAX_BYTES));
    assertRadix(2, "default");
    Files.writeString(file, "#".repeat(TextFile.MAX_BYTES + 1));
    assertFails("TUTTI_PARAM_FILE: " + file + " is over the limit of 256 KiB", this::load);
    try (RandomAccessFile sparse = new RandomAccessFile(file.toFile(), "rw")) {
      sparse.setLength(3L << 30);
    }
    assertFails("TUTTI_PARAM_FILE: " + file + " is over the limit of 256 KiB", this::load);
    properties.put("tutti.param_file", "");
    assertRadix(2, "default");
  }

  @DataProvider
  Object[][] lists() {
    return new Object[][] {
      {"TUTTI_COLL", "", COMPONENTS},
      {"TUTTI_COLL", " Base , ", List.of("base")},
      {"TUTTI_COLL", "^ base", List.of("hcoll")},
      {"TUTTI_COLL", "^base,^hcoll", List.of()},
      {"TUTTI_COLL", "tuned,hcoll", List.of("hcoll")},
      {"OMPI_MCA_coll", "tuned,basic", COMPONENTS},
      {"OMPI_MCA_coll", "^hcoll,tuned", List.of("base")},
      {"OMPI_MCA_coll", "^tuned,\u00a0hcoll", List.of("base")},
      {"OMPI_MCA_coll", "^vendors_own", COMPONENTS},
      {"OMPI_MCA_coll", "^base,hcoll", COMPONENTS},
    };
  }

  @Test(dataProvider = "lists")
  public void aListAdmits(String variable, String text, List<String> admitted) {
    environment.put(variable, text);
    NameList list = NameList.parse(COLL, load(), COMPONENTS);
    assertEquals(COMPONENTS.stream().filter(list::admits).toList(), admitted);
  }

  @Test
  public void aBadListNamesTheComponents() {
    assertFails(
        "-Dtutti.coll: \"hcol\" names no component hcol; write a,b or ^a,b of base, hcoll",
        () -> NameList.parse(COLL, Settings.of(Map.of("coll", "hcol")), COMPONENTS));
    assertFails(
        "-Dtutti.coll: \"base,^hcoll\" mixes",
        () -> NameList.parse(COLL, Settings.of(Map.of("coll", "base,^hcoll")), COMPONENTS));
  }
}
