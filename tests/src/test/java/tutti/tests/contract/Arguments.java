package tutti.tests.contract;

import java.nio.Buffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import mpi.Datatype;
import mpi.MPIException;

/** The arguments of a call, with the types that pick its overload. */
final class Arguments {
  private final List<Class<?>> types = new ArrayList<>();
  private final List<Object> values = new ArrayList<>();
  private boolean onlyBuffers = true;

  /** Adds an area's memory, or null for a buffer that this rank does not use. */
  Arguments buffer(Area area) throws MPIException {
    Object memory = area == null ? null : area.allocate();
    onlyBuffers &= memory instanceof Buffer;
    return add(Object.class, memory);
  }

  Arguments add(int value) {
    return add(int.class, value);
  }

  <T> Arguments add(Class<T> type, T value) {
    types.add(type);
    values.add(value);
    return this;
  }

  boolean holdsOnlyBuffers() {
    return onlyBuffers;
  }

  List<Class<?>> types(Class<?> bufferClass) {
    List<Class<?>> declared = new ArrayList<>(types);
    declared.replaceAll(type -> type == Object.class ? bufferClass : type);
    return declared;
  }

  /** Returns the values, with copies of the tables of counts, displacements and datatypes. */
  Object[] values() {
    Object[] copies = values.toArray();
    for (int i = 0; i < copies.length; i++) {
      if (types.get(i) != Object.class && copies[i] instanceof int[] table) {
        copies[i] = table.clone();
      } else if (copies[i] instanceof Datatype[] table) {
        copies[i] = table.clone();
      }
    }
    return copies;
  }

  /** Overwrites the tables among some {@link #values}, which a call must have read by its end. */
  void spoilTables(Object[] copies) {
    for (int i = 0; i < copies.length; i++) {
      if (types.get(i) != Object.class && copies[i] instanceof int[] table) {
        Arrays.fill(table, -1);
      } else if (copies[i] instanceof Datatype[] table) {
        Arrays.fill(table, null);
      }
    }
  }
}
