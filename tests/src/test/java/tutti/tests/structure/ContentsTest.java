package tutti.tests.structure;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;

import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import org.testng.annotations.Test;

/** The jar can share a class path with anything, and stands without another MPI. */
public class ContentsTest {
  private static final Predicate<String> CLASS = endingIn(".class");
  private static final Predicate<String> LIBRARY = endingIn(".so");

  private static Predicate<String> endingIn(String suffix) {
    return name -> name.endsWith(suffix);
  }

  /** Subpackages of {@code mpi} belong to the OSU benchmarks. */
  @Test
  public void everyClassIsInOurOwnPackages() throws IOException {
    assertFalse(JarEntries.named(CLASS).isEmpty());
    assertEquals(
        JarEntries.named(CLASS.and(name -> !name.matches("mpi/[^/]+|tutti/.+"))), List.of());
  }

  /** Finds reflective use as well, since that needs the name as a string. */
  @Test
  public void nothingUsesUnsafe() throws IOException {
    assertEquals(JarEntries.holding("misc/Unsafe", CLASS.or(LIBRARY)), List.of());
    assertEquals(JarEntries.holding("misc.Unsafe", CLASS.or(LIBRARY)), List.of());
  }

  /** The name of a library that is linked, or opened later, is in the file as plain text. */
  @Test
  public void noNativeLibraryNeedsLibmpi() throws IOException {
    assertFalse(JarEntries.holding("libucp.so", LIBRARY).isEmpty(), "the search finds nothing");
    assertEquals(JarEntries.holding("libmpi", LIBRARY), List.of());
  }
}
