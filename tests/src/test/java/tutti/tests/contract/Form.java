package tutti.tests.contract;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.Buffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import mpi.Intracomm;
import mpi.Request;

/** The ways to call a collective. They differ only in the method's name and its buffers' class. */
enum Form {
  BLOCKING("", "", Object.class),
  NONBLOCKING_BUFFER("i", "", Buffer.class),
  NONBLOCKING_OBJECT("i", "", Object.class),
  PERSISTENT("", "Init", Object.class);

  private static final Map<List<Object>, Method> METHODS = new HashMap<>();

  private final String prefix;
  private final String suffix;
  private final Class<?> bufferClass;

  Form(String prefix, String suffix, Class<?> bufferClass) {
    this.prefix = prefix;
    this.suffix = suffix;
    this.bufferClass = bufferClass;
  }

  List<Container.Kind> containers() {
    return bufferClass == Buffer.class ? Container.Kind.BUFFERS : Container.Kind.ALL;
  }

  /** Calls the collective whose blocking name is given, and returns its request if it has one. */
  Request call(Intracomm comm, String collective, Arguments arguments) throws Exception {
    String name =
        prefix.isEmpty()
            ? collective + suffix
            : prefix + Character.toUpperCase(collective.charAt(0)) + collective.substring(1);
    // The one blocking call with two overloads gets the one that a compiler would choose.
    boolean narrower = name.equals("allToAllw") && arguments.holdsOnlyBuffers();
    List<Class<?>> types = arguments.types(narrower ? Buffer.class : bufferClass);
    Method method = METHODS.get(List.of(name, types));
    if (method == null) {
      method = Intracomm.class.getMethod(name, types.toArray(Class<?>[]::new));
      METHODS.put(List.of(name, types), method);
    }
    try {
      Object[] values = arguments.values();
      Request request = (Request) method.invoke(comm, values);
      arguments.spoilTables(values);
      return request;
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof Exception cause ? cause : e;
    }
  }
}
