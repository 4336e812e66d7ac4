package tutti.internal.calls;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.datatype.Element;
import tutti.internal.datatype.Layout;
import tutti.internal.reduce.Kernel;
import tutti.internal.reduce.Operator;
import tutti.internal.reduce.Reducer;
import tutti.internal.userop.UserReducer;

/** The program's handle of a reduction operation. */
public final class OpHandle {
  /** Stands for an argument that is Java's null, and fails at any use. */
  public static final OpHandle MISSING = new OpHandle(null, false);

  /** How many datatypes a user operation can alternate between without allocating. */
  private static final int BINDINGS = 8;

  /** The program's function, as its API calls it. */
  public interface Function {
    /** Combines {@code count} items of {@code left} into those of {@code right}. */
    void apply(ByteBuffer left, ByteBuffer right, int count, TypeHandle type);
  }

  /** The operator, if the operation is predefined. */
  final @Nullable Operator operator;

  private final @Nullable Function function;
  private final boolean commutative;

  // A cache of immutable entries: a race costs at most a second entry for one type.
  private volatile @Nullable Binding @Nullable [] bindings;
  private int oldest;

  /** By {@link TypeHandle#plainIndex}. A kernel has only final fields, so no lock is needed. */
  private final @Nullable Kernel[] kernels = new Kernel[TypeHandle.NOT_PLAIN + 1];

  private volatile boolean freed;

  /** Makes a user operation. */
  public OpHandle(@Nullable Function function, boolean commutative) {
    operator = null;
    this.function = function;
    this.commutative = commutative;
  }

  /** Makes a predefined operation. */
  public OpHandle(Operator predefined) {
    operator = predefined;
    function = null;
    commutative = true;
  }

  public boolean isCommutative() {
    return commutative;
  }

  public boolean isPredefined() {
    return operator != null;
  }

  @Override
  public String toString() {
    if (operator != null) {
      return operator.name();
    }
    return freed ? "freed" : commutative ? "user, commutative" : "user, not commutative";
  }

  /** Makes the handle null. Fails for a predefined operation. */
  public void free() {
    if (operator != null) {
      throw new Failure(ErrorClass.OP, operator + " is predefined; free only your own operations");
    }
    freed = true;
    bindings = null;
  }

  /** Returns whether this is a user operation that has not been used yet, or has been freed. */
  public boolean isNull() {
    return operator == null && (freed || bindings == null);
  }

  /**
   * Returns what applies this operation to a plain type, if it is predefined and suits the type.
   */
  @Nullable Kernel kernel(TypeHandle type) {
    Kernel known = kernels[type.plainIndex];
    if (known == null && operator != null && type.plain != null) {
      known = Kernel.of(operator, type.plain);
      kernels[type.plainIndex] = known;
    }
    return known;
  }

  /** Returns what applies this operation to a type. It outlives the freeing of either. */
  Reducer reducer(TypeHandle type) {
    if (this == MISSING) {
      throw Arguments.missing(ErrorClass.OP, "the operation");
    }
    Layout layout = type.layout();
    if (operator == null) {
      return bind(type, layout);
    }
    Element element = layout.element();
    Kernel kernel = element == null ? null : Kernel.of(operator, element);
    if (kernel == null) {
      throw mismatch(operator, type, element);
    }
    return kernel;
  }

  private Reducer bind(TypeHandle type, Layout layout) {
    if (freed) {
      throw new Failure(ErrorClass.OP, "the operation has been freed; free it after its last use");
    }
    if (function == null) {
      throw new Failure(ErrorClass.OP, "the operation's function is null; give Op a UserFunction");
    }
    @Nullable Binding[] known = bindings;
    if (known == null) {
      known = new Binding[BINDINGS];
      bindings = known;
    }
    for (Binding binding : known) {
      if (binding != null && binding.type == type) {
        return binding.reducer;
      }
    }
    Binding binding = new Binding(function, type, layout, commutative);
    int slot = oldest;
    known[slot] = binding;
    oldest = (slot + 1) % BINDINGS;
    return binding.reducer;
  }

  private static Failure mismatch(Operator operator, TypeHandle type, @Nullable Element element) {
    String remedy;
    if (operator == Operator.REPLACE || operator == Operator.NO_OP) {
      remedy = "it is for one-sided calls only";
    } else if (operator == Operator.MINLOC || operator == Operator.MAXLOC) {
      remedy = "use MPI.INT2, SHORT_INT, LONG_INT, FLOAT_INT or DOUBLE_INT";
    } else if (element == null) {
      remedy = "use a type made of one predefined type, or a user operation";
    } else if (operator == Operator.AVG) {
      remedy = "use a floating-point type, or divide the result of SUM";
    } else {
      remedy = "use an operation that is defined for " + element + ", or a user operation";
    }
    return new Failure(ErrorClass.OP, operator + " cannot reduce " + type.label() + "; " + remedy);
  }

  /** A user function on one datatype. */
  private static final class Binding implements UserReducer.Function {
    private final Function function;
    private final TypeHandle type;
    private final Reducer reducer;

    Binding(Function function, TypeHandle type, Layout layout, boolean commutative) {
      this.function = function;
      this.type = type;
      this.reducer = new UserReducer(this, layout, commutative);
    }

    /** The runtime's lock, under which all user functions run, guards the type's field. */
    @Override
    public void apply(ByteBuffer left, ByteBuffer right, int count) {
      Thread outer = type.inUserFunction;
      type.inUserFunction = Thread.currentThread();
      try {
        function.apply(left, right, count, type);
      } finally {
        type.inUserFunction = outer;
      }
    }
  }
}
