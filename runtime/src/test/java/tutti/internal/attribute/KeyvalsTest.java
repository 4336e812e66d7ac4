package tutti.internal.attribute;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import org.testng.annotations.Test;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;

public class KeyvalsTest {
  @Test
  public void aKeyvalServesItsOwnerUntilFreedAndIsNeverReused() {
    int keyval = Keyvals.create(String.class);
    Keyvals.require(String.class, keyval);
    refused(Integer.class, keyval, "belongs to String");
    Keyvals.free(String.class, keyval);
    assertNotEquals(Keyvals.create(String.class), keyval);
    refused(String.class, keyval, "has been freed");
  }

  @Test
  public void predefinedAndInvalidKeyvalsAreNotThePrograms() {
    Keyvals.create(String.class);
    for (int keyval = -1; keyval < 10; keyval++) {
      refused(String.class, keyval, "predefined or invalid");
    }
  }

  private static void refused(Class<?> owner, int keyval, String reason) {
    Failure failure = expectThrows(Failure.class, () -> Keyvals.free(owner, keyval));
    assertEquals(failure.errorClass(), ErrorClass.KEYVAL);
    assertTrue(failure.getMessage().contains(reason), failure.getMessage());
  }
}
