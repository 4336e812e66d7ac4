package tutti.tests.contract;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import mpi.MPIException;

/**
 * One buffer of a call: the blocks in it, and what each of its bytes holds before and must hold
 * afterwards. Whatever {@link #expect} does not name must stay as it was.
 */
final class Area {
  /** Items of one shape, placed some bytes from the buffer's start. */
  record Block(Shape shape, int items, int offset) {
    int end() {
      return items == 0 ? 0 : offset + shape.end(items);
    }

    int packedBytes() {
      return items * shape.slots.length * shape.scalar.size;
    }

    @Override
    public String toString() {
      return items + " x " + shape + " at " + offset;
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared or shared.
  private record Content(Block block, byte[] packed) {}

  private static final int SHOWN_BYTES = 24;

  private final List<Block> blocks;
  private final Container container;
  private final byte[] before;
  private final List<Content> expected = new ArrayList<>();
  private final List<Block> unspecified = new ArrayList<>();

  Area(List<Block> blocks, Container.Kind kind, Dice dice) {
    this.blocks = blocks;
    Scalar scalar = blocks.get(0).shape.scalar;
    int end = blocks.stream().mapToInt(Block::end).max().orElseThrow();
    container = new Container(kind, scalar, end, dice);
    before = dice.noise(scalar, container.length());
  }

  List<Block> blocks() {
    return blocks;
  }

  /** Puts data into a block before the call. */
  void fill(Block block, byte[] packed) {
    unpack(packed, block, before);
  }

  /** Says what the call must put into a block. */
  void expect(Block block, byte[] packed) {
    expected.add(new Content(block, packed));
  }

  /** Lets the call leave anything in a block's items, though not in their gaps. */
  void ignore(Block block) {
    unspecified.add(block);
  }

  /** Returns the array or buffer to pass, once the blocks are filled. */
  Object allocate() throws MPIException {
    return container.allocate(before);
  }

  void refill(boolean zeros) throws MPIException {
    container.write(zeros ? new byte[before.length] : before);
  }

  void close() {
    container.close();
  }

  void verify() throws MPIException {
    byte[] after = before.clone();
    expected.forEach(content -> unpack(content.packed, content.block, after));
    byte[] actual = container.read();
    for (Block block : unspecified) {
      int origin = container.origin() + block.offset;
      block.shape.forEachRun(
          block.items,
          (at, unused, bytes) -> System.arraycopy(actual, origin + at, after, origin + at, bytes));
    }
    int at = Arrays.mismatch(actual, after);
    if (at >= 0) {
      int end = Math.min(at + SHOWN_BYTES, actual.length);
      HexFormat hex = HexFormat.ofDelimiter(" ");
      throw new AssertionError(
          ("byte " + (at - container.origin()) + " is wrong in " + this)
              + ("\n  before   " + hex.formatHex(before, at, end))
              + ("\n  expected " + hex.formatHex(after, at, end))
              + ("\n  found    " + hex.formatHex(actual, at, end)));
    }
  }

  private void unpack(byte[] packed, Block block, byte[] image) {
    if (packed.length != block.packedBytes()) {
      throw new IllegalArgumentException(packed.length + " bytes do not fit " + block);
    }
    int origin = container.origin() + block.offset;
    block.shape.forEachRun(
        block.items,
        (at, from, bytes) -> System.arraycopy(packed, from, image, origin + at, bytes));
  }

  @Override
  public String toString() {
    return container + " " + blocks;
  }
}
