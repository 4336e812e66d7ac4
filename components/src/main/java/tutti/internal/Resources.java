package tutti.internal;

import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Reads the files that Tutti's jar carries. */
public final class Resources {
  private Resources() {}

  /** Opens a resource by its full name, without a leading slash, or returns null. */
  public static @Nullable InputStream open(String name) throws IOException {
    // Asking the class would first search each of the JDK's seventy modules.
    return Resources.class.getModule().getResourceAsStream(name);
  }
}
