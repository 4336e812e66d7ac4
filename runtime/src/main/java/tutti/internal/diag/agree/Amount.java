package tutti.internal.diag.agree;

import tutti.internal.op.Operand;
import tutti.internal.type.Element;
import tutti.internal.type.Layout;

/** Whole items of a datatype, as one rank passed them. */
record Amount(long bytes, Layout layout) {
  private static final Amount NOTHING = new Amount(0, Layout.of(Element.INT));

  static Amount ofBlock(Operand operand, int block) {
    long bytes = operand.bytes(block);
    return bytes == 0 ? NOTHING : new Amount(bytes, operand.layout(block));
  }

  /** Returns all the blocks of an operand that has one datatype. */
  static Amount ofAll(Operand operand) {
    return operand.bytes() == 0 ? NOTHING : new Amount(operand.bytes(), operand.layout(0));
  }

  /** Returns whether it matches as many bytes of any type. */
  boolean isUntyped() {
    return layout.isUntyped();
  }

  /** Returns a hash of its sequence of primitives. */
  long signature() {
    return layout.signatureHash(bytes);
  }

  /** Returns "4 x INT (16 bytes)". A derived type counts as the primitives that it holds. */
  @Override
  public String toString() {
    return bytes == 0
        ? "nothing"
        : layout.signatureText(bytes) + " (" + bytes + (bytes == 1 ? " byte)" : " bytes)");
  }
}
