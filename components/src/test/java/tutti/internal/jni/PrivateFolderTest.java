package tutti.internal.jni;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.expectThrows;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.testng.SkipException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class PrivateFolderTest {
  /** The second is "nobody", whose number a container also shows for the host's root. */
  @DataProvider
  public Object[] owners() {
    return new Object[] {54321, 65534};
  }

  @Test(dataProvider = "owners")
  public void anotherUsersFolderIsRefused(int owner) throws IOException {
    Path folder = Files.createTempDirectory("owned").toRealPath();
    try {
      assertEquals(PrivateFolder.trusted(folder.toString()), folder.toFile());
      try {
        Files.setAttribute(folder, "unix:uid", owner);
      } catch (FileSystemException e) {
        throw new SkipException("giving a folder to another user needs root");
      }
      IOException refusal =
          expectThrows(IOException.class, () -> PrivateFolder.trusted(folder.toString()));
      assertEquals(refusal.getMessage(), folder + " belongs to another user");
    } finally {
      Files.delete(folder);
    }
  }
}
