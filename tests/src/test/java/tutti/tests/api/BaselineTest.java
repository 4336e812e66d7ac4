package tutti.tests.api;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Job;

/** The public surface is the recorded one, and the comparison tells a break from an addition. */
public class BaselineTest {
  private static final String SAMPLE =
      """
      package sample;
      public class Sample extends Exception implements Cloneable {
        public static final int LIMIT = 7;
        public java.util.List<String> names;
        public Sample() {}
        public int send(int tag, Object... rest) throws Sample { return 0; }
        protected void hook() {}
        private void hidden() {}
        public enum Kind { ONE, TWO }
        public interface Module { void open(); default void close() {} }
        public abstract static class Function { public abstract void call(); }
      }
      """;

  private Path folder;

  @BeforeClass
  public void makeFolder() throws IOException {
    folder = Files.createTempDirectory("tutti-api");
    Files.createDirectory(folder.resolve("sample"));
  }

  @AfterClass
  public void deleteFolder() throws IOException {
    Job.delete(folder);
  }

  @Test
  public void theApiIsAsRecorded() throws IOException {
    String complaint = Baseline.ofTheProject().complaint();
    assertTrue(complaint.isEmpty(), complaint + "\n");
  }

  @DataProvider
  public static Object[][] breaks() {
    return new Object[][] {
      {"LIMIT = 7", "LIMIT = 8"},
      {"public static final int", "static final int"},
      {"List<String>", "List<Object>"},
      {"public java.util", "public final java.util"},
      {"public class", "public final class"},
      {"public class", "public abstract class"},
      {" implements Cloneable", ""},
      {"extends Exception", "extends Error"},
      {"public Sample()", "Sample()"},
      {"int tag", "long tag"},
      {"Object...", "Object[]"},
      {"public int send", "public long send"},
      {"public int send", "public static int send"},
      {"public int send", "protected int send"},
      {" throws Sample", ""},
      {"hook()", "hook() throws Sample"},
      {"protected void", "protected final void"},
      {"ONE, TWO", "ONE"},
      {"void open();", "void open(); void more();"},
      {"default void close() {}", "void close();"},
      {"interface Module", "interface Module extends Runnable"},
      {"void call();", "void call(); abstract void more();"},
    };
  }

  @Test(dataProvider = "breaks")
  public void aBreakIsReportedAndCannotBeRecorded(String from, String to) throws IOException {
    Baseline baseline = changed(from, to);
    baseline.record();
    assertTrue(baseline.complaint().startsWith("This change breaks"), baseline.complaint());
  }

  @DataProvider
  public static Object[][] additions() {
    return new Object[][] {
      {"private void", "public void"},
      {"ONE, TWO", "ONE, TWO, THREE"},
      {"Cloneable", "Cloneable, java.util.RandomAccess"},
      {"void open();", "void open(); default void more() {}"},
    };
  }

  @Test(dataProvider = "additions")
  public void anAdditionIsReportedUntilRecorded(String from, String to) throws IOException {
    Baseline baseline = changed(from, to);
    assertTrue(baseline.complaint().startsWith("The public API has grown"), baseline.complaint());
    assertTrue(baseline.complaint().endsWith("run scripts/api."));
    baseline.record();
    assertEquals(baseline.complaint(), "");
  }

  @Test
  public void whatNoCallerSeesIsFree() throws IOException {
    assertEquals(changed("hidden()", "renamed()").complaint(), "");
    assertEquals(changed("public int send", "public synchronized int send").complaint(), "");
  }

  private Baseline changed(String from, String to) throws IOException {
    String source = SAMPLE.replace(from, to);
    assertNotEquals(source, SAMPLE);
    return new Baseline(Files.write(folder.resolve("api.txt"), factsOf(SAMPLE)), factsOf(source));
  }

  private Set<String> factsOf(String source) throws IOException {
    Files.writeString(folder.resolve("sample/Sample.java"), source);
    return new Declarations(List.of("sample"), "-cp", folder.toString()).facts();
  }
}
