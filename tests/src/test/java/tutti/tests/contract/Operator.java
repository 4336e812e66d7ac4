package tutti.tests.contract;

import static tutti.tests.contract.Scalar.Family.COMPLEX;
import static tutti.tests.contract.Scalar.Family.INTEGER;
import static tutti.tests.contract.Scalar.Family.LOGICAL;
import static tutti.tests.contract.Scalar.Family.PAIR;
import static tutti.tests.contract.Scalar.Family.REAL;

import java.util.List;
import java.util.Set;
import java.util.function.LongBinaryOperator;
import java.util.stream.Stream;
import mpi.MPI;
import mpi.Op;

/**
 * The reduction operations and their oracle. Operands are whole numbers for which every way of
 * bracketing gives the same bits, floating-point types included, so the oracle works in longs.
 */
@SuppressWarnings("ImmutableEnumChecker") // The operations are MPI's constants and pure functions.
enum Operator {
  MAX(MPI.MAX, Math::max, INTEGER, REAL, LOGICAL),
  MIN(MPI.MIN, Math::min, INTEGER, REAL),
  SUM(MPI.SUM, (a, b) -> a + b, INTEGER, REAL, COMPLEX),
  /** Folds as a sum, which is divided as it is packed. */
  AVG(MPI.AVG, (a, b) -> a + b, REAL, COMPLEX),
  PROD(MPI.PROD, (a, b) -> a * b, INTEGER, REAL, COMPLEX),
  LAND(MPI.LAND, (a, b) -> a != 0 && b != 0 ? 1 : 0, INTEGER, LOGICAL),
  LOR(MPI.LOR, (a, b) -> a != 0 || b != 0 ? 1 : 0, INTEGER, LOGICAL),
  LXOR(MPI.LXOR, (a, b) -> (a != 0) != (b != 0) ? 1 : 0, INTEGER, LOGICAL),
  BAND(MPI.BAND, (a, b) -> a & b, INTEGER, LOGICAL),
  BOR(MPI.BOR, (a, b) -> a | b, INTEGER, LOGICAL),
  BXOR(MPI.BXOR, (a, b) -> a ^ b, INTEGER, LOGICAL),
  MINLOC(MPI.MINLOC, Math::min, PAIR),
  MAXLOC(MPI.MAXLOC, Math::max, PAIR),
  /** Also counts how often it is applied. */
  USER_COMMUTATIVE(null, (a, b) -> a + b + 1),
  USER_ORDERED(null, Operator::compose);

  private final Op predefined;
  final LongBinaryOperator function;
  private final Set<Scalar.Family> families;

  Operator(Op predefined, LongBinaryOperator function, Scalar.Family... families) {
    this.predefined = predefined;
    this.function = function;
    this.families = Set.of(families);
  }

  /**
   * Composes maps x -> mx + c modulo 2^16, each held as m in the high half of an int and c below.
   */
  private static long compose(long first, long second) {
    long slope = (first >> 16) * (second >> 16);
    long constant = (second >> 16) * first + second;
    return (int) (slope << 16 | (constant & 0xffff));
  }

  boolean isUser() {
    return predefined == null;
  }

  Op predefined() {
    return predefined;
  }

  List<Scalar> scalars() {
    return isUser()
        ? List.of(Scalar.INT, Scalar.LONG)
        : Stream.of(Scalar.values()).filter(scalar -> families.contains(scalar.family)).toList();
  }

  /** Returns one rank's operand, as a number for each field of each element. */
  long[] operand(Scalar scalar, int elements, Dice dice) {
    long[] values = new long[elements * scalar.fields.length];
    for (int i = 0; i < values.length; i += scalar.fields.length) {
      long bits = dice.bits();
      if (scalar.family == PAIR) {
        // Few values, so that ties are common.
        values[i] = (bits & 3) - 2;
        values[i + 1] = bits >> 32;
      } else if (scalar.family == COMPLEX) {
        // No product of 2 + i and 3 + 2i, turned by right angles, has a zero of doubtful sign.
        long re = (bits < 0 ? -1 : 1) * (2 + (bits & 1));
        long im = re - Long.signum(re);
        values[i] = (bits & 2) == 0 ? re : -im;
        values[i + 1] = (bits & 2) == 0 ? im : re;
      } else if (scalar.isHalf()) {
        // Never zero, and exact in either format over fifteen ranks.
        values[i] = this == PROD ? (bits < 0 ? -1 : 1) * (1 + (bits & 1)) : (bits >> 59) | 1;
      } else if (scalar.family == REAL) {
        // Never zero, and exact in a float over fifteen ranks.
        values[i] = (bits >> (this == PROD ? 61 : 44)) | 1;
      } else {
        values[i] = scalar.fields[0].narrow(integer(bits, dice));
      }
    }
    return values;
  }

  /** Skews the bits so that the result over several ranks still depends on every one. */
  private long integer(long bits, Dice dice) {
    return switch (this) {
      case PROD -> bits | 1;
      case LAND -> bits >>> 61 == 0 ? 0 : bits;
      case LOR -> bits >>> 62 == 0 ? bits : 0;
      case LXOR -> bits < 0 ? bits : 0;
      case BAND -> bits | dice.bits() | dice.bits();
      case BOR -> bits & dice.bits() & dice.bits();
      case USER_ORDERED -> (int) bits | 1 << 16;
      default -> bits;
    };
  }

  /** Computes {@code left = left op right}. */
  void fold(Scalar scalar, long[] left, long[] right) {
    if (scalar.family == PAIR) {
      for (int i = 0; i < left.length; i += 2) {
        if (left[i] == right[i]) {
          left[i + 1] = Math.min(left[i + 1], right[i + 1]);
        } else if (function.applyAsLong(left[i], right[i]) == right[i]) {
          System.arraycopy(right, i, left, i, 2);
        }
      }
    } else if (scalar.family == COMPLEX && this == PROD) {
      for (int i = 0; i < left.length; i += 2) {
        long re = left[i] * right[i] - left[i + 1] * right[i + 1];
        left[i + 1] = left[i] * right[i + 1] + left[i + 1] * right[i];
        left[i] = re;
      }
    } else {
      for (int i = 0; i < left.length; i++) {
        left[i] = function.applyAsLong(left[i], right[i]);
      }
    }
  }
}
