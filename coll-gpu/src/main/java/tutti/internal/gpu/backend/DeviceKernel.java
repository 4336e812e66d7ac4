package tutti.internal.gpu.backend;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.Resources;
import tutti.internal.datatype.Element;
import tutti.internal.reduce.Operator;

/**
 * One of the kernels in {@code kernels.c}. Kernels of one name are the same kernel.
 *
 * @param name its entry point
 * @param definition the macro call that defines it
 * @param chunkBytes the bytes that a thread works on at a time
 */
record DeviceKernel(String name, String definition, int chunkBytes) {
  static final DeviceKernel MOVE_RUNS = new DeviceKernel("tutti_move_runs", "MOVE_RUNS", 16);

  private static final String SOURCE = "tutti/internal/gpu/backend/kernels.c";
  private static final String DIVIDE = "tutti_DIVIDE_";
  private static final int ELEMENTS = Element.values().length;

  /** Filled without a lock: a kernel has only final fields, and racing threads make equal ones. */
  private static final @Nullable DeviceKernel[] reductions =
      new DeviceKernel[Operator.values().length * ELEMENTS];

  private static final @Nullable DeviceKernel[] divisions = new DeviceKernel[ELEMENTS];

  /** Returns the kernel that divides a floating-point or complex type. */
  @SuppressWarnings("EnumOrdinal") // The cache is indexed by ordinal.
  static DeviceKernel division(Element element) {
    DeviceKernel kernel = divisions[element.ordinal()];
    if (kernel == null) {
      Element real = Objects.requireNonNull(element.real());
      String type = kindOf(real) + 8 * real.bytes();
      kernel = new DeviceKernel(DIVIDE + type, "DIVISION(" + type + ")", 16);
      divisions[element.ordinal()] = kernel;
    }
    return kernel;
  }

  /** Returns the kernel for a reduction. Throws for one that the host has no kernel for either. */
  @SuppressWarnings("EnumOrdinal") // The cache is indexed by ordinal.
  static DeviceKernel of(Operator operator, Element element) {
    int slot = operator.ordinal() * ELEMENTS + element.ordinal();
    DeviceKernel kernel = reductions[slot];
    if (kernel == null) {
      kernel = choose(operator, element);
      if (kernel == null) {
        throw new Failure(
            ErrorClass.OP, operator + " does not reduce " + element + "; use an op that does");
      }
      reductions[slot] = kernel;
    }
    return kernel;
  }

  private static @Nullable DeviceKernel choose(Operator operator, Element element) {
    return switch (element) {
      case BYTE, CHAR -> onIntegers(operator, "u", element.bytes());
      // A sum of booleans saturates, since the JVM expects each to be 0 or 1.
      case BOOLEAN -> onIntegers(operator == Operator.SUM ? Operator.LOR : operator, "u", 1);
      case SHORT, INT, LONG -> onIntegers(operator, "i", element.bytes());
      case FLOAT, DOUBLE, FLOAT16, BFLOAT16 -> onReals(operator, kindOf(element), element.bytes());
      case FLOAT_COMPLEX, DOUBLE_COMPLEX -> onComplexes(operator, element.bytes());
      case INT2, SHORT_INT, LONG_INT -> onPairs(operator, "i", element.bytes());
      case FLOAT_INT, DOUBLE_INT -> onPairs(operator, "f", element.bytes());
      case PACKED -> null;
    };
  }

  private static @Nullable DeviceKernel onIntegers(Operator operator, String kind, int bytes) {
    return switch (operator) {
      case MAX, MIN -> reduction(operator.name(), kind, bytes, bytes);
      case SUM, PROD, LAND, LOR, LXOR -> reduction(operator.name(), "u", bytes, bytes);
      case BAND, BOR, BXOR -> reduction(operator.name(), "u", 4, 4);
      default -> null;
    };
  }

  private static String kindOf(Element real) {
    return real == Element.BFLOAT16 ? "bf" : "f";
  }

  private static @Nullable DeviceKernel onReals(Operator operator, String kind, int bytes) {
    return switch (operator) {
      case MAX, MIN, SUM, PROD -> reduction("F" + operator, kind, bytes, bytes);
      case AVG -> onReals(Operator.SUM, kind, bytes);
      default -> null;
    };
  }

  private static @Nullable DeviceKernel onComplexes(Operator operator, int bytes) {
    return switch (operator) {
      case SUM, AVG -> onReals(operator, "f", bytes / 2);
      case PROD -> reduction("CPROD", "f", bytes / 2, bytes);
      default -> null;
    };
  }

  private static @Nullable DeviceKernel onPairs(Operator operator, String kind, int bytes) {
    return switch (operator) {
      case MINLOC, MAXLOC -> reduction(operator.name(), kind, bytes - Integer.BYTES, bytes);
      default -> null;
    };
  }

  private static DeviceKernel reduction(String formula, String kind, int valueBytes, int bytes) {
    String type = kind + 8 * valueBytes;
    return new DeviceKernel(
        "tutti_" + formula + "_" + type,
        "REDUCTION(" + formula + ", " + type + ", " + bytes + ")",
        bytes % 3 == 0 ? 48 : 16);
  }

  /** Returns whether it computes with floats. */
  boolean usesFloats() {
    return name.endsWith("f32") || name.endsWith("f16");
  }

  /** Returns whether it computes with doubles under OpenCL. */
  boolean usesDoubles() {
    return name.endsWith("f64") || name.startsWith(DIVIDE);
  }

  /** Returns a program of this kernel alone, for a run-time compiler. */
  String source() {
    try (InputStream in = Resources.open(SOURCE)) {
      if (in == null) {
        throw new IOException("it is missing");
      }
      return "#define TUTTI_ONLY " + definition + "\n" + new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new Failure(
          ErrorClass.OTHER,
          "cannot read " + SOURCE + " from mpi.jar: " + e.getMessage() + "; rebuild Tutti",
          e);
    }
  }
}
