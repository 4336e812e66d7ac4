package tutti;

import java.util.Map;
import mpi.MPIException;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.calls.CommHandle;
import tutti.internal.calls.ExceptionFactory;

/** Makes this API's exceptions. No error ends the job by itself. */
final class Errors extends ExceptionFactory<MpiException> {
  private static final Errors FACTORY = new Errors();

  /** Takes the errors of handles that are closed. */
  private static final CommHandle<MpiException> CLOSED = new CommHandle<>(FACTORY);

  /** The runtime words its remedies for package mpi. */
  private static final Map<String, String> OWN_WORDS =
      Map.of(
          "MPI.ANY_SOURCE", "ANY",
          "MPI.ANY_TAG", "ANY",
          "MPI.PROC_NULL", "NO_RANK",
          "null or freed; check isNull() before using it", "closed; close it after its last use",
          "call MPI.Init first", "make the call inside Job.run",
          "make every MPI call before MPI.Finalize", "make every call inside one Job.run",
          "or a user operation", "or a lambda");

  /** A call of package mpi. */
  interface MpiCall<T> {
    T call() throws MPIException;
  }

  static {
    CLOSED.setFatal(false);
  }

  private Errors() {
    super(MpiException.class);
  }

  @Override
  protected MpiException create(Failure described) {
    String text = String.valueOf(described.getMessage());
    for (Map.Entry<String, String> words : OWN_WORDS.entrySet()) {
      text = text.replace(words.getKey(), words.getValue());
    }
    return new MpiException(described.errorClass(), text, described.getCause());
  }

  static CommHandle<MpiException> newHandle() {
    CommHandle<MpiException> handle = new CommHandle<>(CLOSED);
    handle.setFatal(false);
    return handle;
  }

  static MpiException of(String call, Failure failure) {
    return FACTORY.exception(call, failure);
  }

  static MpiException of(String call, int errorClass, String problem) {
    return of(call, new Failure(errorClass, problem));
  }

  static IllegalArgumentException argument(String call, String problem) {
    Failure described = describe(call, new Failure(ErrorClass.NONE, problem));
    return new IllegalArgumentException(described.getMessage());
  }

  static <T> T unchecked(MpiCall<T> call) {
    try {
      return call.call();
    } catch (MPIException e) {
      throw new MpiException(e.getErrorClass(), e.getMessage(), e);
    }
  }
}
