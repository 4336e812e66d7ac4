package tutti.internal.cli;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;
import static tutti.spi.Collective.ALLREDUCE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;
import tutti.internal.Failure;
import tutti.internal.param.TextFile;
import tutti.internal.tuning.TuningFile;

/** What tune replaces in a file, and what it leaves. */
public class TuningWriterTest {
  private Path folder;
  private Path file;

  @BeforeMethod
  void makeFolder() throws IOException {
    folder = Files.createTempDirectory("tuning");
    file = folder.resolve("tuning.conf");
  }

  @AfterMethod
  void removeFolder() throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path path : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }

  private static void tune(Path path, int ranks, String when, String... rows) {
    new TuningWriter(path, ranks, 1).write(when, List.of(rows), Map.of(ALLREDUCE, 2048L));
  }

  @Test
  public void tuningAgainReplacesOnlyItsOwnShape() throws IOException {
    Path nested = folder.resolve("new/tuning.conf");
    tune(nested, 2, "on Monday", "2 1 allreduce ..32 base ring");
    tune(nested, 4, "on Tuesday", "4 1 allreduce ..128 base ring");
    tune(nested, 2, "on Wednesday");
    tune(nested, 2, "on Thursday", "2 1 allreduce ..2k base rabenseifner");
    String text = Files.readString(nested);
    assertTrue(text.startsWith("version 1\n"), text);
    assertEquals(
        text.substring(text.indexOf("\n\n") + 2),
        """
        # 2 ranks on 1 host, tuned on Thursday
        2 1 allreduce ..2k base rabenseifner

        # 4 ranks on 1 host, tuned on Tuesday
        4 1 allreduce ..128 base ring
        """);
    assertEquals(nested.getParent().toFile().list(), new String[] {"tuning.conf"});
  }

  @Test
  public void whatWasNotTimedAgainStays() throws IOException {
    String mine = "# mine\n2..8 1 allreduce .. base ring  # why\n2 1 bcast .. base pipeline\n";
    Files.writeString(
        file, "version 1\n" + mine + "2 1 allreduce ..2k a b\n2 1 allreduce 512..1m c d\n");
    tune(file, 2, "now", "2 1 allreduce ..32 e f");
    assertTrue(Files.readString(file).contains(mine));
    assertEquals(
        TuningFile.read(file.toString(), "").meaning(),
        List.of(
            "2 1 allreduce ..32 e f",
            "2..8 1 allreduce .. base ring",
            "2 1 bcast .. base pipeline",
            "2 1 allreduce 2k..1m c d"));
  }

  @Test
  public void aLinkAndPermissionsSurvive() throws IOException {
    Files.setPosixFilePermissions(
        Files.createFile(file), PosixFilePermissions.fromString("rw-rw----"));
    tune(Files.createSymbolicLink(folder.resolve("link"), file), 2, "now", "2 1 scan .. a b");
    assertEquals(TuningFile.read(file.toString(), "").meaning(), List.of("2 1 scan .. a b"));
    assertEquals(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)), "rw-rw----");
  }

  @Test
  public void aFileThatCannotBeReadBackIsLeftAlone() throws IOException {
    String full = "version 1\n" + "#".repeat(TextFile.MAX_BYTES - 10);
    for (String text : List.of("my thesis", "version 2", "version 1\n2 1 alreduce .. a b", full)) {
      Files.writeString(file, text);
      String message = expectThrows(Failure.class, () -> tune(file, 2, "now")).getMessage();
      assertTrue(message.endsWith("give another --output"), message);
      assertEquals(Files.readString(file), text);
    }
  }

  @Test
  public void anUnfitPlaceIsFoundBeforeTheTiming() throws IOException {
    Files.writeString(file, "my thesis");
    for (Path path : List.of(folder, file, file.resolve("below"))) {
      String message =
          expectThrows(Failure.class, new TuningWriter(path, 2, 1)::check).getMessage();
      assertTrue(message.contains(path.toString()), message);
    }
  }
}
