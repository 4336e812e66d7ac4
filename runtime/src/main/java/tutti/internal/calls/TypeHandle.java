package tutti.internal.calls;

import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.datatype.Element;
import tutti.internal.datatype.Layout;

/**
 * The program's handle of a datatype. Freeing discards nothing, since a user function may need it.
 */
public final class TypeHandle {
  static final int NOT_PLAIN = Element.values().length;

  /** Stands for an argument that is Java's null, and fails at any use. */
  public static final TypeHandle MISSING = ofNothing(new Object());

  /** The element of a predefined type without gaps, which is always ready for use, or else null. */
  final @Nullable Element plain;

  /** The ordinal of {@link #plain}, or {@link #NOT_PLAIN}. */
  final int plainIndex;

  /** What a probe learns of a message of this type: 1 to 7, or 0 for nothing. */
  public int code;

  private final int plainBytes;
  private final Object owner;
  private final Layout layout;
  private final Element base;
  private final @Nullable Element predefined;
  private volatile boolean freed;
  private volatile boolean committed;
  private volatile @Nullable String name;

  /** The thread that runs a user function on this type. Only that thread acts on the value. */
  @Nullable Thread inUserFunction;

  @SuppressWarnings("EnumOrdinal") // An index into tables of this process.
  private TypeHandle(
      Object owner, Layout layout, Element base, @Nullable Element predefined, boolean isPlain) {
    this.owner = owner;
    this.layout = layout;
    this.base = base;
    this.predefined = predefined;
    plain = isPlain ? predefined : null;
    plainIndex = plain == null ? NOT_PLAIN : plain.ordinal();
    plainBytes = plain == null ? -1 : plain.bytes();
    committed = predefined != null;
  }

  /**
   * Makes a predefined type.
   *
   * @param owner the API's object, which user functions are given
   * @param base the Java primitive in which the API counts its sizes
   */
  public static TypeHandle predefined(Object owner, Element element, Element base) {
    Layout layout = Layout.of(element);
    return new TypeHandle(owner, layout, base, element, layout.isPlain());
  }

  /** Makes a derived type, which is not yet committed. */
  public static TypeHandle derived(Object owner, Layout layout, Element base) {
    return new TypeHandle(owner, layout, base, null, false);
  }

  /** Makes {@code DATATYPE_NULL}. */
  public static TypeHandle ofNothing(Object owner) {
    TypeHandle type =
        new TypeHandle(owner, Layout.of(Element.BYTE), Element.BYTE, Element.BYTE, false);
    type.freed = true;
    return type;
  }

  /** Returns the size of some items of a {@link #plain} type that suits a buffer, or else -1. */
  long bytesOf(@Nullable Object buffer, int count) {
    Element element = plain;
    return element != null
            && count >= 0
            && (buffer == null
                || buffer.getClass() == element.usualArray
                || element.isMovableIn(buffer))
        ? (long) count * plainBytes
        : -1;
  }

  /** Returns the layout, failing if this type is null or freed. */
  public Layout layout() {
    if (!freed) {
      return layout;
    } else if (this == MISSING) {
      throw Arguments.missing(ErrorClass.TYPE, "the datatype");
    }
    throw new Failure(
        ErrorClass.TYPE,
        predefined != null
            ? "the datatype is DATATYPE_NULL; pass the type of the data"
            : label() + " has been freed; free it after its last use");
  }

  /** Returns the layout, failing unless this type may be used in communication. */
  public Layout committed() {
    if (!committed && !freed) {
      throw new Failure(ErrorClass.TYPE, label() + " is not committed; call commit() first");
    }
    return layout();
  }

  /** Returns the layout for a query, which a freed type still answers inside a user function. */
  public Layout described() {
    return Thread.currentThread().equals(inUserFunction) ? layout : layout();
  }

  /** Returns what messages call this type. */
  public String label() {
    if (predefined != null) {
      return freed ? "DATATYPE_NULL" : predefined.name();
    }
    String given = name;
    return given == null || given.isEmpty() ? "a derived type" : given;
  }

  public Object owner() {
    return owner;
  }

  /** Returns the size of one item, even if this type is freed. */
  public long bytes() {
    return layout.size();
  }

  public Element base() {
    return base;
  }

  /** Returns the element, if the type is predefined. */
  public @Nullable Element element() {
    return predefined;
  }

  public void commit() {
    committed = true;
  }

  public boolean isCommitted() {
    return committed;
  }

  /** Makes the handle null. Fails for a predefined type. */
  public void free() {
    if (predefined != null && !freed) {
      throw new Failure(ErrorClass.TYPE, label() + " is predefined; free only derived types");
    }
    freed = true;
  }

  public boolean isNull() {
    return freed;
  }

  public @Nullable String name() {
    return name;
  }

  public void setName(String name) {
    this.name = name;
  }
}
