package tutti.internal.gpu.nccl;

import org.jspecify.annotations.Nullable;
import tutti.internal.reduce.Kernel;
import tutti.internal.reduce.Operator;

/**
 * A reduction as NCCL's datatype and op, for those whose values agree with the host's kernels.
 *
 * <p>NCCL has no 16-bit integers, pairs, complex products, or bitwise and logical operations. Its
 * floating MIN and MAX drop a NaN and do not order the zeros, and its sum of booleans would not
 * saturate. A complex sum is a sum of twice as many reals. Its average scales the operands and not
 * their sum, so it rounds otherwise, and does not overflow where the host's would.
 *
 * @param elementBytes the size of one element of NCCL's datatype
 */
record NcclOps(int type, int op, int elementBytes) {
  static final NcclOps BYTES = new NcclOps(Library.UINT8, Library.SUM, 1);

  static @Nullable NcclOps of(Kernel kernel) {
    Operator operator = kernel.operator();
    int op =
        switch (operator) {
          case SUM -> Library.SUM;
          case PROD -> Library.PROD;
          case MAX -> Library.MAX;
          case MIN -> Library.MIN;
          case AVG -> Library.AVG;
          default -> -1;
        };
    if (op < 0) {
      return null;
    }
    boolean sum = operator == Operator.SUM || operator == Operator.AVG;
    boolean sumOrProduct = sum || operator == Operator.PROD;
    return switch (kernel.element()) {
      case BYTE -> new NcclOps(Library.UINT8, op, 1);
      case INT -> new NcclOps(Library.INT32, op, 4);
      case LONG -> new NcclOps(Library.INT64, op, 8);
      case FLOAT16 -> sumOrProduct ? new NcclOps(Library.FLOAT16, op, 2) : null;
      case BFLOAT16 -> sumOrProduct ? new NcclOps(Library.BFLOAT16, op, 2) : null;
      case FLOAT -> sumOrProduct ? new NcclOps(Library.FLOAT32, op, 4) : null;
      case DOUBLE -> sumOrProduct ? new NcclOps(Library.FLOAT64, op, 8) : null;
      case FLOAT_COMPLEX -> sum ? new NcclOps(Library.FLOAT32, op, 4) : null;
      case DOUBLE_COMPLEX -> sum ? new NcclOps(Library.FLOAT64, op, 8) : null;
      default -> null;
    };
  }
}
