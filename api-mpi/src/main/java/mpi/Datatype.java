package mpi;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.attribute.Keyvals;
import tutti.internal.calls.Arguments;
import tutti.internal.calls.MpiState;
import tutti.internal.calls.TypeHandle;
import tutti.internal.datatype.Element;
import tutti.internal.datatype.Layout;

/**
 * How the items of a message lie in memory.
 *
 * <p>Sizes, bounds and extents are read back in <em>base elements</em>, truncated, and as {@code
 * MPI.UNDEFINED} if they exceed an {@code int}. The base element of a primitive is itself; of a
 * complex type, its part; of {@code FLOAT16} and {@code BFLOAT16}, the short; of a pair or a
 * struct, the byte. Other types inherit it.
 */
public final class Datatype implements Freeable, AutoCloseable, Cloneable {
  private final TypeHandle handle;
  private @Nullable Attributes attributes;

  private Datatype(Layout layout, Element base) {
    handle = TypeHandle.derived(this, layout, base);
  }

  private Datatype(@Nullable Element element) {
    handle =
        element == null
            ? TypeHandle.ofNothing(this)
            : TypeHandle.predefined(this, element, baseOf(element));
  }

  static Datatype predefined(Element element) {
    return new Datatype(element);
  }

  static Datatype nullType() {
    return new Datatype(null);
  }

  /** Returns the committed type of a {@link Struct}. */
  static Datatype ofStruct(Layout layout) {
    Datatype type = new Datatype(layout, Element.BYTE);
    type.handle.commit();
    return type;
  }

  /** Returns a type of {@code count} items that follow each other. */
  public static Datatype createContiguous(int count, Datatype oldType) throws MPIException {
    return Calls.get(
        "Datatype.createContiguous",
        () -> given(oldType).derive(Layout.contiguous(count, oldType.layout())));
  }

  /** Returns a type of {@code count} blocks that start {@code stride} old extents apart. */
  public static Datatype createVector(int count, int blockLength, int stride, Datatype oldType)
      throws MPIException {
    return Calls.get(
        "Datatype.createVector",
        () -> given(oldType).vector(count, blockLength, stride, oldType.layout().extent()));
  }

  /** Returns a type of {@code count} blocks that start {@code stride} bytes apart. */
  public static Datatype createHVector(int count, int blockLength, int stride, Datatype oldType)
      throws MPIException {
    return Calls.get(
        "Datatype.createHVector", () -> given(oldType).vector(count, blockLength, stride, 1));
  }

  /** Returns a type with a block for each length, at displacements in old extents. */
  public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
      throws MPIException {
    return Calls.get(
        "Datatype.createIndexed",
        () -> given(oldType).indexed(blockLengths, displacements, oldType.layout().extent()));
  }

  /** Returns a type with a block for each length, at displacements in bytes. */
  public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype oldType)
      throws MPIException {
    return Calls.get(
        "Datatype.createHIndexed", () -> given(oldType).indexed(blockLengths, displacements, 1));
  }

  /** Returns a type with a block for each length, of its own type, at displacements in bytes. */
  public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types)
      throws MPIException {
    return Calls.get("Datatype.createStruct", () -> struct(blockLengths, displacements, types));
  }

  /** Returns the same data with another lower bound and extent, both given in bytes. */
  public static Datatype createResized(Datatype oldType, int lb, int extent) throws MPIException {
    return Calls.get(
        "Datatype.createResized",
        () -> given(oldType).derive(Layout.resized(oldType.layout(), lb, extent)));
  }

  /** Returns the amount of data in one item, in base elements. */
  public int getSize() throws MPIException {
    return inBaseElements(described("Datatype.getSize").size());
  }

  /** Returns the lower bound, in base elements. */
  public int getLb() throws MPIException {
    return inBaseElements(described("Datatype.getLb").lowerBound());
  }

  /** Returns the distance from one item to the next, in base elements. */
  public int getExtent() throws MPIException {
    return inBaseElements(described("Datatype.getExtent").extent());
  }

  /** Returns where the data of an item starts, whatever its bounds, in base elements. */
  public int getTrueLb() throws MPIException {
    return inBaseElements(described("Datatype.getTrueLb").trueLowerBound());
  }

  /** Returns the span of the data of an item, whatever its bounds, in base elements. */
  public int getTrueExtent() throws MPIException {
    return inBaseElements(described("Datatype.getTrueExtent").trueExtent());
  }

  /** Makes this type usable in communication. */
  public void commit() throws MPIException {
    described("Datatype.commit");
    handle.commit();
  }

  /** Returns a type with this one's layout, attributes and state of commitment. */
  public Datatype dup() throws MPIException {
    Datatype copy = derive(described("Datatype.dup"));
    if (handle.isCommitted()) {
      copy.handle.commit();
    }
    copy.attributes = attributes().copy();
    return copy;
  }

  /** Does what {@link #dup} does, but fails with a {@code RuntimeException}. */
  @Override
  public Datatype clone() {
    try {
      return dup();
    } catch (MPIException e) {
      throw new RuntimeException(e.getMessage(), e);
    }
  }

  /**
   * Makes a derived type null. Operations in flight and types made from it are unaffected, and
   * freeing it again does nothing.
   */
  @Override
  public void free() throws MPIException {
    Calls.run("Datatype.free", handle::free);
  }

  /** Frees this, unless it is predefined or null, or MPI is finalised. */
  @Override
  public void close() throws MPIException {
    if (handle.element() == null && !MpiState.isFinalized()) {
      free();
    }
  }

  /** Tells whether this is {@code MPI.DATATYPE_NULL} or has been freed. */
  public boolean isNull() {
    return handle.isNull();
  }

  /** Tells the name and, for a derived type, its size and state. */
  @Override
  public String toString() {
    if (handle.element() != null) {
      return "Datatype[" + handle.label() + "]";
    }
    String state = isNull() ? "freed" : handle.isCommitted() ? "committed" : "not committed";
    return "Datatype[" + handle.label() + ", " + handle.bytes() + " bytes, " + state + "]";
  }

  /** Names this type, keeping at most {@code MPI.MAX_OBJECT_NAME - 1} characters. */
  public void setName(String name) throws MPIException {
    Calls.run(
        "Datatype.setName",
        () -> {
          handle.described();
          handle.setName(Calls.objectName(name));
        });
  }

  /** Returns the name last set; before that, a predefined type's C name or the empty string. */
  public String getName() throws MPIException {
    described("Datatype.getName");
    String given = handle.name();
    Element predefined = handle.element();
    if (given != null) {
      return given;
    }
    return predefined == null ? "" : cName(predefined);
  }

  /** Returns a new key for attributes of datatypes. */
  public static int createKeyval() throws MPIException {
    return Calls.get("Datatype.createKeyval", () -> Keyvals.create(Datatype.class));
  }

  /** Frees a key. Attributes already set with it can still be read and deleted. */
  public static void freeKeyval(int keyval) throws MPIException {
    Calls.run("Datatype.freeKeyval", () -> Keyvals.free(Datatype.class, keyval));
  }

  /** Stores a serialized copy of a value. */
  public void setAttr(int keyval, @Nullable Object value) throws MPIException {
    described("Datatype.setAttr");
    Calls.run("Datatype.setAttr", () -> attributes().set(keyval, value));
  }

  /** Returns a fresh copy of an attribute, or null if it is not set. */
  public @Nullable Object getAttr(int keyval) throws MPIException {
    described("Datatype.getAttr");
    try {
      return attributes().get(keyval);
    } catch (Failure failure) {
      throw Errors.raise("Datatype.getAttr", failure);
    }
  }

  /** Removes an attribute that is set. */
  public void deleteAttr(int keyval) throws MPIException {
    described("Datatype.deleteAttr");
    Calls.run("Datatype.deleteAttr", () -> attributes().delete(keyval));
  }

  /** Returns an argument, failing if it is Java's null. */
  static Datatype given(@Nullable Datatype type) {
    return Arguments.present(type, ErrorClass.TYPE, "the datatype");
  }

  static TypeHandle handleOf(@Nullable Datatype type) {
    return type == null ? TypeHandle.MISSING : type.handle;
  }

  /** Returns the layout, failing if this type is null or freed. */
  Layout layout() {
    return handle.layout();
  }

  private Layout described(String call) throws MPIException {
    Errors.requireRunning(call);
    try {
      return handle.described();
    } catch (Failure failure) {
      throw Errors.raise(call, failure);
    }
  }

  private synchronized Attributes attributes() {
    if (attributes == null) {
      attributes = new Attributes(Datatype.class);
    }
    return attributes;
  }

  int inBaseElements(long bytes) {
    long elements = bytes / handle.base().bytes();
    return elements == (int) elements ? (int) elements : MPI.UNDEFINED;
  }

  private Datatype derive(Layout derived) {
    return new Datatype(derived, handle.base());
  }

  private Datatype vector(int count, int blockLength, int stride, long unit) {
    return derive(Layout.vector(count, blockLength, inBytes(stride, unit), layout()));
  }

  private Datatype indexed(int[] blockLengths, int[] displacements, long unit) {
    long[] bytes = inBytes(displacements, blockLengths, unit);
    return derive(Layout.indexed(blockLengths, bytes, layout()));
  }

  private static Datatype struct(int[] blockLengths, int[] displacements, Datatype[] types) {
    long[] bytes = inBytes(displacements, blockLengths, 1);
    int given = Arguments.present(types, ErrorClass.ARG, "types").length;
    Layout[] layouts = new Layout[Math.min(given, blockLengths.length)];
    Arrays.setAll(layouts, i -> given(types[i]).layout());
    return new Datatype(Layout.struct(blockLengths, bytes, layouts), Element.BYTE);
  }

  /** Ignores entries beyond the last block, and leaves it to the layout to miss any. */
  private static long[] inBytes(int[] displacements, int[] blockLengths, long unit) {
    int blocks = Arguments.present(blockLengths, ErrorClass.ARG, "blockLengths").length;
    int given = Arguments.present(displacements, ErrorClass.ARG, "displacements").length;
    long[] bytes = new long[Math.min(given, blocks)];
    Arrays.setAll(bytes, i -> inBytes(displacements[i], unit));
    return bytes;
  }

  private static long inBytes(int distance, long unit) {
    try {
      return Math.multiplyExact(unit, distance);
    } catch (ArithmeticException e) {
      throw new Failure(
          ErrorClass.ARG,
          distance + " extents of " + unit + " bytes overflow a long; use a smaller type",
          e);
    }
  }

  /** Runs at start-up, where a switch on an enum would load one more class. */
  private static Element baseOf(Element e) {
    Element real = e.real();
    if (real != null) {
      return real.bytes() == Short.BYTES ? Element.SHORT : real;
    }
    boolean integer =
        e == Element.CHAR || e == Element.SHORT || e == Element.INT || e == Element.LONG;
    return integer || e == Element.BOOLEAN ? e : Element.BYTE;
  }

  private static String cName(Element element) {
    return switch (element) {
      case BYTE, BOOLEAN -> "MPI_UINT8_T";
      case CHAR -> "MPI_UINT16_T";
      case SHORT -> "MPI_INT16_T";
      case INT -> "MPI_INT32_T";
      case LONG -> "MPI_INT64_T";
      case INT2 -> "MPI_2INT";
      case FLOAT_COMPLEX -> "MPI_C_COMPLEX";
      case DOUBLE_COMPLEX -> "MPI_C_DOUBLE_COMPLEX";
      default -> "MPI_" + element.name();
    };
  }
}
