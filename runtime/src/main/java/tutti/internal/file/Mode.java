package tutti.internal.file;

import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.jni.FileCalls;

/** An access mode: the bits of {@code MPI.MODE_*}, and what they allow. */
public record Mode(int bits) {
  private static final int CREATE = 1;
  private static final int RDONLY = 2;
  private static final int WRONLY = 4;
  private static final int RDWR = 8;
  private static final int DELETE_ON_CLOSE = 16;
  private static final int EXCL = 64;
  private static final int APPEND = 128;
  private static final int SEQUENTIAL = 256;
  private static final int ALL = 511;

  void validate() {
    String remedy = null;
    if ((bits & ~ALL) != 0) {
      remedy = "combine only the MODE constants for files";
    } else if (Integer.bitCount(bits & (RDONLY | WRONLY | RDWR)) != 1) {
      remedy = "give exactly one of MODE_RDONLY, MODE_WRONLY and MODE_RDWR";
    } else if (has(RDONLY) && has(CREATE | EXCL)) {
      remedy = "MODE_CREATE and MODE_EXCL need MODE_WRONLY or MODE_RDWR";
    } else if (has(RDWR) && has(SEQUENTIAL)) {
      remedy = "MODE_SEQUENTIAL needs MODE_RDONLY or MODE_WRONLY";
    }
    if (remedy != null) {
      throw new Failure(ErrorClass.AMODE, "the access mode is " + bits + "; " + remedy);
    }
  }

  /** Returns the flags for {@link FileCalls#open}. Only the first rank to open may create. */
  int flags(boolean first) {
    int access = (has(WRONLY) ? 0 : FileCalls.READ) | (writes() ? FileCalls.WRITE : 0);
    return first && has(CREATE)
        ? access | FileCalls.CREATE | (has(EXCL) ? FileCalls.EXCLUSIVE : 0)
        : access;
  }

  boolean writes() {
    return !has(RDONLY);
  }

  boolean appends() {
    return has(APPEND);
  }

  boolean deletesOnClose() {
    return has(DELETE_ON_CLOSE);
  }

  boolean isSequential() {
    return has(SEQUENTIAL);
  }

  void requireAccess(boolean writing) {
    if (has(writing ? RDONLY : WRONLY)) {
      throw new Failure(
          writing ? ErrorClass.READ_ONLY : ErrorClass.ACCESS,
          "the file is open with MODE_"
              + (writing ? "RDONLY" : "WRONLY")
              + "; open it with MODE_RDWR");
    }
  }

  void requireRandomAccess() {
    if (isSequential()) {
      throw new Failure(
          ErrorClass.UNSUPPORTED_OPERATION,
          "the file is open with MODE_SEQUENTIAL; use the shared and ordered reads and writes,"
              + " or open it without");
    }
  }

  private boolean has(int any) {
    return (bits & any) != 0;
  }
}
