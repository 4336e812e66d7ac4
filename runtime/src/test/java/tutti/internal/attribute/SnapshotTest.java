package tutti.internal.attribute;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertNotSame;
import static org.testng.Assert.assertNull;
import static org.testng.Assert.assertSame;
import static org.testng.Assert.assertThrows;

import java.io.NotSerializableException;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.function.Supplier;
import org.testng.annotations.Test;

public class SnapshotTest {
  /** A value that needs nothing but the JDK, so that any loader can define it. */
  public static final class Answer implements Serializable, InvocationHandler {
    private static final long serialVersionUID = 1;

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) {
      return 42;
    }
  }

  @Test
  public void copiesAreIndependentOfTheValueAndOfEachOther() throws Exception {
    int[] value = {1, 2};
    Snapshot snapshot = Snapshot.of(value);
    value[0] = 9;
    ((int[]) snapshot.restore())[1] = 9;
    assertEquals((int[]) snapshot.restore(), new int[] {1, 2});
  }

  @Test
  public void restoresNullEnumsAndClasses() throws Exception {
    assertNull(Snapshot.of(null).restore());
    List<Object> mixed = List.of(Thread.State.NEW, int.class, 3L, "text");
    assertEquals(Snapshot.of(mixed).restore(), mixed);
  }

  @Test
  public void refusesWhatDoesNotSerialize() {
    assertThrows(NotSerializableException.class, () -> Snapshot.of(List.of(new Object())));
  }

  @Test
  public void keepsClassesOfAForeignLoader() throws Exception {
    URL[] path = {Answer.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader loader = new URLClassLoader(path, null)) {
      Class<?> foreign = loader.loadClass(Answer.class.getName());
      assertNotSame(foreign, Answer.class);
      InvocationHandler handler = (InvocationHandler) foreign.getConstructor().newInstance();
      Object proxy = Proxy.newProxyInstance(loader, new Class<?>[] {Supplier.class}, handler);

      Object[] copy = (Object[]) Snapshot.of(new Object[] {new Answer(), proxy}).restore();

      assertSame(copy[0].getClass(), Answer.class);
      assertSame(copy[1].getClass(), proxy.getClass());
      assertSame(Proxy.getInvocationHandler(copy[1]).getClass(), foreign);
      assertEquals(((Supplier<?>) copy[1]).get(), 42);
    }
  }
}
