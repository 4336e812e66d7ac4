package tutti.internal.launch;

import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.progress.Progress;

/**
 * The launcher's services for dynamic processes: a directory of keys that all jobs can read, and
 * spawning. The caller holds the lock, and every wait drives progress and lets other threads in.
 */
public abstract class Services {
  static final String REMEDY =
      "start the program with tutti run, Open MPI's mpirun, or another launcher whose PMIx can spawn and publish";

  private static final long SHORTEST_PAUSE_NANOS = 200_000;
  private static final long LONGEST_PAUSE_NANOS = 50_000_000;

  final Progress progress;

  Services(Progress progress) {
    this.progress = progress;
  }

  /** Throws if the launcher does not offer them. */
  public static Services of(Launcher launcher, Progress progress) {
    if (launcher instanceof LocalLauncher local) {
      return new LocalServices(local, progress);
    } else if (launcher instanceof PmixLauncher) {
      return new PmixServices(progress);
    }
    throw new Failure(
        ErrorClass.UNSUPPORTED_OPERATION,
        "dynamic processes need the launcher's help, and this job has "
            + (launcher instanceof PmiLauncher ? "a PMI-1 launcher; " : "no launcher; ")
            + REMEDY);
  }

  /**
   * Adds an entry. If another process uses the key, some launchers return false. Others keep both,
   * and a lookup finds either.
   */
  public abstract boolean publish(String key, byte[] value);

  /** Returns an entry's value, or null if there is none now. */
  public abstract byte @Nullable [] lookup(String key);

  /** Removes this process's entry. */
  public abstract void unpublish(String key);

  /**
   * Starts a job with these PMIx attributes. The result tells why the job will never get through
   * Init, once the launcher knows that.
   */
  public abstract Supplier<@Nullable String> spawn(
      List<AppContext> programs, Map<String, String> attributes);

  /** Waits for a condition that queries the launcher, testing it at growing intervals. */
  public final void pollUntil(BooleanSupplier condition) {
    long start = System.nanoTime();
    long idle = 0;
    while (!condition.getAsBoolean()) {
      long asked = System.nanoTime();
      long pause = Math.min(SHORTEST_PAUSE_NANOS + (asked - start) / 8, LONGEST_PAUSE_NANOS);
      while (System.nanoTime() - asked < pause) {
        idle = progress.waiting.advance(null, idle);
      }
    }
  }

  /** Returns texts that can be C strings, or throws. */
  static List<String> withoutZero(List<String> texts) {
    for (String text : texts) {
      if (text.indexOf('\0') >= 0) {
        throw new Failure(
            ErrorClass.ARG, "\"" + text.replace("\0", "\\0") + "\" holds a zero; take it out");
      }
    }
    return texts;
  }
}
