package tutti.internal.attribute;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An immutable, serialized copy of a value. It never leaves the process, so it keeps the value's
 * own classes beside the bytes and asks no class loader for them.
 */
public final class Snapshot {
  private final byte[] bytes;
  private final List<Class<?>> classes;

  private Snapshot(byte[] bytes, List<Class<?>> classes) {
    this.bytes = bytes;
    this.classes = classes;
  }

  /** Records the value as it is now. */
  public static Snapshot of(@Nullable Object value) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    List<Class<?>> classes = new ArrayList<>();
    try (ObjectOutputStream out = new Output(bytes, classes)) {
      out.writeObject(value);
    }
    return new Snapshot(bytes.toByteArray(), classes);
  }

  /** Returns a fresh copy of the recorded value. */
  public @Nullable Object restore() throws IOException, ClassNotFoundException {
    try (ObjectInputStream in = new Input()) {
      return in.readObject();
    }
  }

  /** Follows each class description with the class's index in a list. */
  private static final class Output extends ObjectOutputStream {
    private final List<Class<?>> classes;

    Output(OutputStream bytes, List<Class<?>> classes) throws IOException {
      super(bytes);
      this.classes = classes;
    }

    @Override
    protected void annotateClass(Class<?> type) throws IOException {
      writeInt(classes.size());
      classes.add(type);
    }

    @Override
    protected void annotateProxyClass(Class<?> type) throws IOException {
      annotateClass(type);
    }
  }

  private final class Input extends ObjectInputStream {
    Input() throws IOException {
      super(new ByteArrayInputStream(bytes));
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass description) throws IOException {
      return classes.get(readInt());
    }

    @Override
    protected Class<?> resolveProxyClass(String[] interfaces) throws IOException {
      return classes.get(readInt());
    }
  }
}
