package tutti;

import tutti.internal.calls.OpHandle;
import tutti.internal.reduce.Operator;

/** The ways to combine primitives. On arrays they work element by element. */
public enum Reduction {
  /** The sum of numbers. */
  SUM(Operator.SUM, Operator.SUM),
  /** The product of numbers. */
  PRODUCT(Operator.PROD, Operator.PROD),
  /** The least of numbers. */
  MIN(Operator.MIN, Operator.MIN),
  /** The greatest of numbers. */
  MAX(Operator.MAX, Operator.MAX),
  /** Java's {@code &}, on integers and booleans. */
  AND(Operator.BAND, Operator.LAND),
  /** Java's {@code |}, on integers and booleans. */
  OR(Operator.BOR, Operator.LOR),
  /** Java's {@code ^}, on integers and booleans. */
  XOR(Operator.BXOR, Operator.LXOR),
  /** The {@link #SUM} of floating-point numbers, divided by how many there are. */
  AVG(Operator.AVG, Operator.AVG);

  @SuppressWarnings("ImmutableEnumChecker") // The handle of a predefined operator never changes.
  final OpHandle onNumbers;

  @SuppressWarnings("ImmutableEnumChecker")
  private final OpHandle onBooleans;

  Reduction(Operator onNumbers, Operator onBooleans) {
    this.onNumbers = new OpHandle(onNumbers);
    this.onBooleans = new OpHandle(onBooleans);
  }

  OpHandle on(Primitive element) {
    return element == Primitive.BOOLEAN ? onBooleans : onNumbers;
  }

  /** Returns the value that changes no other that it is combined with, and 0 for an average. */
  Object identity(Primitive element) {
    return switch (this) {
      case SUM, OR, XOR, AVG -> element.box(0);
      case PRODUCT -> element.box(1);
      case AND -> element.box(-1);
      case MIN -> element.greatest;
      case MAX -> element.least;
    };
  }
}
