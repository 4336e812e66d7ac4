package tutti.internal.diag;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.dynamic.Jobs;
import tutti.internal.job.Job;
import tutti.internal.param.Settings;
import tutti.spi.Parameter;

/**
 * The file of a report, on rank 0. It is written under another name and then renamed, so it is
 * whole or absent. Only {@link #check} throws: a report that is lost must not fail the job.
 */
public final class Output {
  private final String parameter;
  private final File file;
  private final String unique;
  private @Nullable File draft;
  private @Nullable FileOutputStream stream;
  private @Nullable String error;

  /** Names the file from a parameter that is set. A spawned job adds its host and process id. */
  public Output(Parameter<String> parameter, Settings settings, Job job) {
    this.parameter = parameter.name();
    unique = job.hostName() + "-" + processId();
    File named = new File(Objects.requireNonNull(settings.fileOf(parameter))).getAbsoluteFile();
    if (System.getenv(Jobs.PARENT_VARIABLE) != null) {
      String name = named.getName();
      int dot = name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
      name = name.substring(0, dot) + ".spawned-" + unique + name.substring(dot);
      named = new File(named.getParentFile(), name);
    }
    file = named;
  }

  /** {@link ProcessHandle} takes tens of milliseconds to initialise. */
  private static String processId() {
    try {
      return new File("/proc/self").getCanonicalFile().getName();
    } catch (IOException e) {
      return Long.toString(ProcessHandle.current().pid());
    }
  }

  public File file() {
    return file;
  }

  /** Throws unless the file could be written now. It leaves nothing behind. */
  public void check() {
    write(new byte[0]);
    discard();
    if (error != null) {
      throw new Failure(
          ErrorClass.IO, complaint() + "; name a file in a folder that rank 0 may write to");
    }
  }

  /** Appends bytes. After an error it does nothing, and {@link #commit} tells of that. */
  public void write(byte[] bytes) {
    try {
      if (error == null) {
        open().write(bytes);
      }
    } catch (IOException e) {
      error = reasonOf(e);
    }
  }

  /** Gives the file up, for a reason that {@link #commit} tells. */
  public void fail(Throwable cause) {
    error = error != null ? error : cause.toString();
  }

  /** Puts the file in its place, or says on standard error why not. Returns whether it is there. */
  public boolean commit() {
    try {
      if (error == null) {
        open().close();
        if (!Objects.requireNonNull(draft).renameTo(target())) {
          error = "it cannot be replaced";
        }
      }
    } catch (IOException e) {
      error = reasonOf(e);
    }
    discard();
    if (error != null) {
      System.err.println("tutti: " + complaint() + "; the job itself is not affected");
    }
    return error == null;
  }

  private FileOutputStream open() throws IOException {
    if (stream == null) {
      File fresh = new File(target().getParentFile(), "." + parameter + "-" + unique);
      // Creation is exclusive, so a link that lies under this name is not followed.
      if (!fresh.createNewFile() && !(fresh.delete() && fresh.createNewFile())) {
        throw new IOException(fresh + " is in the way");
      }
      draft = fresh;
      stream = new FileOutputStream(fresh);
    }
    return stream;
  }

  /** Follows links, and refuses to replace a folder or a device. */
  private File target() throws IOException {
    File target = file.getCanonicalFile();
    if (target.exists() && !target.isFile()) {
      throw new IOException(target.isDirectory() ? "it is a folder" : "it is not a plain file");
    }
    if (target.exists() && !target.canWrite()) {
      throw new IOException("it is read-only");
    }
    if (!Objects.requireNonNull(target.getParentFile()).isDirectory()) {
      throw new IOException("its folder does not exist");
    }
    return target;
  }

  private void discard() {
    try {
      if (stream != null) {
        stream.close();
      }
    } catch (IOException e) {
      fail(e);
    }
    if (draft != null && !draft.delete() && draft.exists()) {
      draft.deleteOnExit();
    }
  }

  private static String reasonOf(IOException e) {
    return e.getMessage() != null ? e.getMessage() : e.toString();
  }

  private String complaint() {
    return parameter + " cannot write " + Words.quoted(file.getPath()) + ": " + error;
  }
}
