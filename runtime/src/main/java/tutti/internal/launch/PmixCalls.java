package tutti.internal.launch;

import org.jspecify.annotations.Nullable;

/** Requests to the PMIx server. Each returns at once with a handle, or 0 if there is no memory. */
final class PmixCalls {
  /** The status of a call that has no answer yet. Other than that it is 0 or a PMIx error. */
  static final int PENDING = 1;

  /** PMIX_ERR_NOMEM. */
  static final int NO_MEMORY = -32;

  private PmixCalls() {}

  static native long publish(byte[] key, byte[] value);

  /** Succeeds, with no value, if the key is not there. */
  static native long lookup(byte[] key);

  static native long unpublish(byte[] key);

  /**
   * Starts a job. Each field ends with a zero, and a list is its length and then its items. The
   * fields are the list of the job's keys and values, then for each program its number of
   * processes, its folder, and the lists of its command line, its variables and its keys and
   * values. An empty value is the flag true. The call's value is the job's name.
   */
  static native long spawn(int programs, byte[] fields);

  /** Returns whether the launcher has reported the end of a job that was just spawned. */
  static native boolean hasEnded(byte[] job);

  static native int status(long call);

  /** Frees a call that has its answer, and returns its value. */
  static native byte @Nullable [] finish(long call);
}
