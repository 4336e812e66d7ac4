package tutti.internal.file;

import java.util.Arrays;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.jni.FileCalls;

/** What Linux's error numbers mean to MPI, and what a user can do about them. */
enum Errno {
  ACCESS(ErrorClass.ACCESS, "check the permissions of the file and its folders", 1, 13),
  MISSING(ErrorClass.NO_SUCH_FILE, "check the path on every host, or pass MODE_CREATE", 2),
  EXISTS(ErrorClass.FILE_EXISTS, "delete it first, or leave out MODE_EXCL", 17),
  BAD_NAME(ErrorClass.BAD_FILE, "pass the path of a regular file", 20, 21, 29, 36, 40),
  IN_USE(ErrorClass.FILE_IN_USE, "wait until its other user is done", 16, 26),
  FULL(ErrorClass.NO_SPACE, "free some space, or use another file system", 28),
  QUOTA(ErrorClass.QUOTA, "delete some files, or have the quota raised", 122),
  READ_ONLY(ErrorClass.READ_ONLY, "use a file system that can be written", 30),
  MEMORY(ErrorClass.NO_MEM, "free some memory", 12),
  TOO_LARGE(ErrorClass.IO, "keep within ulimit -f and the file system's largest file", 27),
  DESCRIPTORS(ErrorClass.IO, "close some files, or raise ulimit -n", 23, 24),
  NO_LOCKS(ErrorClass.IO, "mount the file system with support for locks", 37, 38),
  OTHER(ErrorClass.IO, "check the file system and the kernel's log");

  private final int errorClass;
  private final String remedy;

  @SuppressWarnings("ImmutableEnumChecker") // Never changed.
  private final int[] numbers;

  Errno(int errorClass, String remedy, int... numbers) {
    this.errorClass = errorClass;
    this.remedy = remedy;
    this.numbers = numbers;
  }

  static Failure failure(int number, String verb, String path) {
    Errno kind = OTHER;
    for (Errno each : values()) {
      if (Arrays.stream(each.numbers).anyMatch(known -> known == number)) {
        kind = each;
      }
    }
    return new Failure(
        kind.errorClass,
        "cannot " + verb + " " + path + ": " + FileCalls.describe(number) + "; " + kind.remedy);
  }
}
