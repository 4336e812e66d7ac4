package tutti.internal.file;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.function.LongSupplier;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.jni.FileCalls;

/** A file that this process has open. Its errors are failures of the class that errno implies. */
final class Descriptor {
  private static final int OWNER_ONLY = 0600;

  private final String path;
  private final int number;
  private final int how;
  private final int kind;

  /** Whether something has changed since the last {@link #sync}. */
  private volatile boolean dirty;

  /** Whether the file's name may yet have to reach the disk. */
  private boolean created;

  /** Opens a file, as {@link FileCalls#open} does. */
  Descriptor(String path, int how, int permissions) {
    this.path = path;
    this.how = how;
    number = (int) check(FileCalls.open(encode(path), how, permissions), "open", path);
    kind = FileCalls.kind(number);
    created = (how & FileCalls.CREATE) != 0;
    dirty = created;
  }

  /** Opens a file that only this job uses, or makes it. */
  static Descriptor scratch(String path, boolean make) {
    int making = make ? FileCalls.CREATE | FileCalls.EXCLUSIVE : 0;
    return new Descriptor(path, FileCalls.READ | FileCalls.WRITE | making, OWNER_ONLY);
  }

  static void delete(String path) {
    check(FileCalls.unlink(encode(path)), "delete", path);
  }

  static String folderOf(String path) {
    int slash = path.lastIndexOf('/');
    return slash < 0 ? "." : path.substring(0, Math.max(1, slash));
  }

  String path() {
    return path;
  }

  /** Reads or writes, and returns the bytes moved: fewer only where a read meets the end. */
  long transfer(boolean writes, long address, long bytes, long offset) {
    long moved = FileCalls.transfer(number, writes, address, bytes, offset);
    if (writes) {
      dirty = true;
    }
    return check(moved, writes ? "write" : "read", path);
  }

  long size() {
    return check(FileCalls.size(number), "measure", path);
  }

  void truncate(long size) {
    dirty = true;
    check(FileCalls.truncate(number, size), "resize", path);
  }

  void allocate(long size) {
    dirty = true;
    check(FileCalls.allocate(number, size), "preallocate", path);
  }

  /** Makes this process's changes durable. */
  void sync() {
    if (dirty) {
      dirty = false;
      check(FileCalls.sync(number), "sync", path);
    }
    if (created) {
      created = false;
      // A folder that may be written but not read cannot be synced by anyone.
      int folder = FileCalls.open(encode(folderOf(path)), FileCalls.FOLDER, 0);
      if (folder >= 0) {
        int result = FileCalls.sync(folder);
        FileCalls.close(folder);
        check(result, "sync the folder of", path);
      }
    }
  }

  /** Makes other hosts' changes visible, where a lock does that and locks are to be had. */
  synchronized void revalidate() {
    int lock = (how & FileCalls.READ) != 0 ? FileCalls.READ : FileCalls.WRITE;
    if (isLooselyCoherent() && FileCalls.lock(number, lock, 0, 0) == 0) {
      FileCalls.lock(number, 0, 0, 0);
    }
  }

  boolean isLooselyCoherent() {
    return kind == FileCalls.LOOSE;
  }

  boolean isLocal() {
    return kind == FileCalls.LOCAL;
  }

  /**
   * Does some work under a lock on a range. The work must wait for no other process. Threads take
   * turns, since to the kernel they are one holder.
   */
  synchronized long locked(boolean writes, long offset, long bytes, LongSupplier work) {
    int lock = writes ? FileCalls.WRITE : FileCalls.READ;
    check(FileCalls.lock(number, lock, offset, bytes), "lock", path);
    try {
      return work.getAsLong();
    } finally {
      FileCalls.lock(number, 0, offset, bytes);
    }
  }

  void close() {
    check(FileCalls.close(number), "close", path);
  }

  /** Closes a file whose contents no longer matter. */
  void abandon() {
    FileCalls.close(number);
  }

  /** Encodes a name as {@code java.io} does, or as UTF-8 where that would lose characters. */
  private static byte[] encode(String path) {
    if (path.isEmpty() || path.indexOf('\0') >= 0) {
      throw new Failure(
          ErrorClass.BAD_FILE,
          "the file name " + (path.isEmpty() ? "is empty" : "holds a NUL") + "; pass a path");
    }
    String name = System.getProperty("sun.jnu.encoding", "UTF-8");
    boolean fits = Charset.isSupported(name) && Charset.forName(name).newEncoder().canEncode(path);
    return path.getBytes(fits ? Charset.forName(name) : StandardCharsets.UTF_8);
  }

  private static long check(long result, String verb, String path) {
    if (result < 0) {
      throw Errno.failure((int) -result, verb, path);
    }
    return result;
  }
}
