package tutti.internal.diag.trace;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A log of bytes whose tail is in memory, and the rest in an unlinked temporary file. It uses no
 * channel, which the program would close by interrupting a thread.
 */
final class Spool implements AutoCloseable {
  private static final int TAIL_BYTES = 1 << 20;

  private byte[] tail = new byte[TAIL_BYTES];
  private int used;
  private long spilled;
  private @Nullable RandomAccessFile file;
  private @Nullable IOException trouble;
  private @Nullable IOException damage;

  /** Returns why no more goes to the file. The tail then grows, so the caller should soon stop. */
  @Nullable IOException trouble() {
    return trouble;
  }

  /** Adds bytes, which stay in one piece, and returns their position. */
  long append(byte[] bytes) {
    if (used + bytes.length > tail.length && trouble == null) {
      spill();
    }
    if (used + bytes.length > tail.length) {
      tail = Arrays.copyOf(tail, 2 * (used + bytes.length));
    }
    System.arraycopy(bytes, 0, tail, used, bytes.length);
    used += bytes.length;
    return spilled + used - bytes.length;
  }

  /** Overwrites what one {@link #append} added. */
  void replace(long position, byte[] bytes) {
    if (position >= spilled) {
      System.arraycopy(bytes, 0, tail, (int) (position - spilled), bytes.length);
      return;
    }
    try {
      write(position, bytes, bytes.length);
    } catch (IOException e) {
      trouble = damage = e;
    }
  }

  private void spill() {
    try {
      write(spilled, tail, used);
      spilled += used;
      used = 0;
    } catch (IOException e) {
      trouble = e;
    }
  }

  private void write(long position, byte[] bytes, int length) throws IOException {
    if (file == null) {
      Path path = Files.createTempFile("tutti-trace", null);
      try {
        file = new RandomAccessFile(path.toFile(), "rw");
      } finally {
        Files.delete(path);
      }
    }
    file.seek(position);
    file.write(bytes, 0, length);
  }

  /** Returns all that was added. Closing the spool closes the stream. */
  InputStream read() throws IOException {
    if (damage != null) {
      throw damage;
    }
    InputStream rest = new ByteArrayInputStream(tail, 0, used);
    if (file == null) {
      return rest;
    }
    // A write that failed may have left a part.
    file.setLength(spilled);
    file.seek(0);
    return new BufferedInputStream(
        new SequenceInputStream(new FileInputStream(file.getFD()), rest), 1 << 16);
  }

  @Override
  public void close() throws IOException {
    tail = new byte[0];
    if (file != null) {
      file.close();
    }
  }
}
