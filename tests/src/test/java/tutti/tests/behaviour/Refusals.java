package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;
import static tutti.tests.behaviour.World.RANK;

import java.lang.reflect.Field;
import mpi.MPI;
import mpi.MPIException;
import org.testng.Assert.ThrowingRunnable;

/** Assertions on how a call is refused, and on how much the refusal tells the programmer. */
final class Refusals {
  private Refusals() {}

  /** Expects an MPI error whose message has the class's C name, the call, the rank and values. */
  static MPIException assertError(
      int errorClass, String call, ThrowingRunnable body, Object... values) {
    MPIException e = expectThrows(MPIException.class, body);
    assertEquals(e.getErrorClass(), errorClass, e.getMessage());
    assertEquals(e.getErrorCode(), errorClass, e.getMessage());
    assertTrue(e.getMessage().startsWith(cName(errorClass) + ": "), e.getMessage());
    assertMentions(e, call, "rank " + RANK);
    assertMentions(e, values);
    return e;
  }

  /** Expects the exception for a container that is too short, with the bytes held and needed. */
  static void assertTooShort(Ints kind, String call, int held, long needed, ThrowingRunnable body) {
    IndexOutOfBoundsException e = expectThrows(IndexOutOfBoundsException.class, body);
    assertEquals(
        e.getClass(),
        kind == Ints.DIRECT
            ? IndexOutOfBoundsException.class
            : ArrayIndexOutOfBoundsException.class);
    assertMentions(e, call, "rank " + RANK, held, needed);
    assertTrue(e.getMessage().matches(".*; \\w.*"), "no remedy in: " + e.getMessage());
  }

  /** Expects the error of a call made before {@code Init} or after {@code Finalize}. */
  static void assertNotRunning(ThrowingRunnable body) {
    MPIException e = expectThrows(MPIException.class, body);
    assertEquals(e.getErrorClass(), 0, e.getMessage());
    assertEquals(e.getErrorCode(), 0, e.getMessage());
  }

  static void assertMentions(Throwable e, Object... parts) {
    for (Object part : parts) {
      assertTrue(e.getMessage().contains(part.toString()), "no '" + part + "' in: " + e);
    }
  }

  private static String cName(int errorClass) {
    for (Field field : MPI.class.getFields()) {
      try {
        if (field.getName().startsWith("ERR_") && field.getInt(null) == errorClass) {
          return "MPI_" + field.getName();
        }
      } catch (IllegalAccessException e) {
        throw new LinkageError(field.toString(), e);
      }
    }
    throw new IllegalArgumentException("no error class has the number " + errorClass);
  }
}
