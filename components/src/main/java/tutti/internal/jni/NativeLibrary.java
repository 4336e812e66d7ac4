package tutti.internal.jni;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashSet;
import java.util.Set;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.Resources;

/**
 * Unpacks a library from the jar into a private folder, loads it and deletes it. A failure is not
 * remembered, so a later attempt may succeed; for that reason no static initialiser calls this.
 */
public final class NativeLibrary {
  private static final Set<String> loaded = new HashSet<>();

  private NativeLibrary() {}

  /** Loads the library of the {@code components} module, which needs nothing but libc. */
  public static void loadCore() {
    load("core", "Rebuild Tutti on this machine");
  }

  /**
   * Loads {@code libtutti_<name>.so} unless it is loaded.
   *
   * @param remedy what the user should do if a library that it links is missing
   */
  public static synchronized void load(String name, String remedy) {
    if (loaded.contains(name)) {
      return;
    }
    String fileName = "libtutti_" + name + ".so";
    File folder = privateFolder();
    File file = new File(folder, fileName);
    try {
      unpack(fileName, file);
      System.load(file.getPath());
      loaded.add(name);
    } catch (IOException e) {
      throw unusableFolder("cannot unpack " + fileName + ": " + e.getMessage(), e);
    } catch (UnsatisfiedLinkError e) {
      String reason = String.valueOf(e.getMessage()).replace(file.getPath() + ": ", "");
      if (reason.contains("failed to map segment")) {
        throw unusableFolder("cannot run code from " + folder.getParent() + " (noexec?)", e);
      }
      throw new Failure(
          ErrorClass.OTHER, "cannot load " + fileName + ": " + reason + ". " + remedy, e);
    } finally {
      file.delete();
      folder.delete();
    }
  }

  private static void unpack(String fileName, File file) throws IOException {
    String arch = System.getProperty("os.arch", "").replace("amd64", "x86_64");
    String resource = "tutti/native/linux-" + arch + "/" + fileName;
    try (InputStream in = Resources.open(resource)) {
      if (in == null) {
        throw new Failure(
            ErrorClass.OTHER,
            "this mpi.jar has no " + resource + ". Build Tutti on this kind of machine");
      }
      // Only a file made after the folder was closed to others is safe from them.
      if (!file.createNewFile()) {
        throw new IOException(file + " already exists");
      }
      try (OutputStream out = new FileOutputStream(file)) {
        out.write(in.readAllBytes());
      }
    }
  }

  /** Does what Files.createTempDirectory does, without its 30 ms of seeding a SecureRandom. */
  private static File privateFolder() {
    File parent = new File(System.getProperty("java.io.tmpdir", "/tmp")).getAbsoluteFile();
    for (int attempt = 0; attempt < 100; attempt++) {
      File folder = new File(parent, "tutti-" + Long.toHexString(System.nanoTime()));
      if (folder.mkdir()) {
        if (folder.setWritable(false, false) && folder.setWritable(true, true)) {
          return folder;
        }
        folder.delete();
      }
    }
    throw unusableFolder("cannot make a private folder in " + parent, new IOException());
  }

  private static Failure unusableFolder(String problem, Throwable cause) {
    return new Failure(
        ErrorClass.OTHER,
        problem + ". Set -Djava.io.tmpdir to a writable folder that allows execution",
        cause);
  }
}
