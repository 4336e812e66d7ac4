package tutti.internal.operand;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.datatype.Element;
import tutti.internal.datatype.Layout;
import tutti.internal.device.PinnedPool;

/**
 * What the program passed as an operation's input or output, checked: a buffer, a datatype, and a
 * block for each rank. It holds for every run of a persistent request, and owns no memory. {@link
 * Operand} extends it, instead of holding one, so that a call passes through no forwarding method.
 */
public abstract sealed class Binding permits Operand {
  /** The operation reads the user's bytes. */
  public static final int READ = 1;

  /** The operation writes the user's bytes. */
  public static final int WRITE = 2;

  /** In place of a block's index: all blocks. */
  public static final int WHOLE = -1;

  /** From this size on, packing while the bytes travel beats packing them first. */
  private static final long MIN_STREAMED = 128 << 10;

  /** Device memory of up to this size is staged, since it fills a single pinned chunk. */
  private static final long MAX_UNPIPELINED = PinnedPool.CHUNK_BYTES;

  /** How the buffer is divided into blocks. */
  enum Shape {
    /** Equal blocks that follow each other. */
    REGULAR,
    /** The table's blocks, which follow each other, as in a reduce-scatter. */
    COUNTS,
    /** The table's blocks, each at its own displacement, as in an alltoallv. */
    DISPLACEMENTS
  }

  /** How the user's memory becomes packed bytes. */
  enum Packing {
    /** The user's bytes have no gaps, and are used where they lie. */
    NONE,
    /** They are packed into a private copy, or unpacked from one. */
    STAGED,
    /** The transport packs or unpacks them a fragment at a time. */
    STREAMED,
    /** They lie on a device, and cross pinned chunks as the transport moves them. */
    PIPELINED
  }

  final UserBuffer user = new UserBuffer();
  private @Nullable BlockTable table;

  int access;
  Shape shape = Shape.REGULAR;
  Packing packing = Packing.NONE;
  Layout layout = Layout.of(Element.BYTE);
  long bytes;
  private long blockBytes;

  // The user's bytes that are touched, counted from index 0.
  long first;
  long end;

  /** The binding that holds the user's buffer: this one, or for an {@link #alias} the other. */
  Binding source = this;

  /** The source's block that an alias stands for. */
  int sourceBlock;

  // The block that a rank sends to itself, and its length if that is short, or else -1.
  int ownBlock;
  long ownLength = -1;

  Binding() {}

  /**
   * Binds {@code blocks} consecutive blocks of {@code count} items each.
   *
   * @param name the argument's name, for messages
   * @param label the datatype's name, for messages
   */
  public void bind(
      String name,
      @Nullable Object buffer,
      int access,
      long count,
      int blocks,
      Layout layout,
      String label) {
    user.set(name, buffer, (access & WRITE) != 0);
    layout.requireMovableIn(name, buffer, count * blocks, label);
    describe(name, access, count, blocks, layout, label);
  }

  /** Binds all bytes of one of the runtime's own primitive arrays, as equal blocks. */
  public void bindArray(Object array, int access, int blocks) {
    long blockBytes = UserBuffer.bytesOfArray(array) / blocks;
    bind("an array", array, access, blockBytes, blocks, Layout.of(Element.BYTE), "BYTE");
  }

  /** Binds the buffer of a receive. A direct buffer need only be as long as what arrives. */
  public void bindCapacity(
      String name, @Nullable Object buffer, int count, Layout layout, String label) {
    user.set(name, buffer, true);
    layout.requireMovableIn(name, buffer, count, label);
    boolean countTooLarge =
        user.isDirect()
            && count > 0
            && layout.size() > 0
            && layout.extent() > 0
            && layout.endByte(count) > user.capacity();
    if (!countTooLarge) {
      describe(name, WRITE, count, 1, layout, label);
    } else if (layout.isContiguous(count) && layout.trueLowerBound() == 0) {
      describe(name, WRITE, user.capacity(), 1, Layout.of(Element.BYTE), label);
    } else {
      long spare = user.capacity() - layout.endByte(1);
      describe(name, WRITE, spare < 0 ? 0 : spare / layout.extent() + 1, 1, layout, label);
    }
  }

  private void describe(
      String name, int access, long count, int blocks, Layout layout, String label) {
    if (count < 0) {
      throw new Failure(
          ErrorClass.COUNT, "the count for " + name + " is " + count + "; pass 0 or more");
    }
    this.access = access;
    this.layout = layout;
    long items = count * blocks;
    if (layout.isPlain() && items * layout.size() <= user.capacity()) {
      // The usual case, which is most of what a small call costs, without the general arithmetic.
      blockBytes = count * layout.size();
      bytes = items * layout.size();
      first = 0;
      end = bytes;
      return;
    }
    bytes = BlockTable.packedBytes(items, layout);
    blockBytes = count * layout.size();
    if (bytes > 0) {
      first = layout.firstByte(items);
      end = layout.endByte(items);
      if (!user.holds(first, end)) {
        String each = count + " x " + label;
        throw user.tooSmall(
            name, blocks == 1 ? each : each + " for each of " + blocks + " ranks", first, end);
      }
      packing = layout.isContiguous(items) ? Packing.NONE : Packing.STAGED;
    }
  }

  /** Returns the table to fill before {@link #divideByTable} or {@link #bindWithDispls}. */
  public BlockTable table() {
    if (table == null) {
      table = new BlockTable();
    }
    return table;
  }

  /** Divides the one block that is bound into the table's, which follow each other. */
  public void divideByTable() {
    table().placePacked();
    shape = Shape.COUNTS;
  }

  /** Binds the table's blocks at their displacements. */
  public void bindWithDispls(String name, @Nullable Object buffer, int access) {
    user.set(name, buffer, (access & WRITE) != 0);
    BlockTable blocks = table();
    blocks.check(name, user);
    this.access = access;
    bytes = blocks.bytes();
    first = blocks.first();
    end = blocks.end();
    shape = Shape.DISPLACEMENTS;
    if (blocks.isContiguous()) {
      blocks.placeAtDisplacements();
    } else {
      stage();
    }
  }

  /** Binds consecutive blocks of packed bytes that belong to an enclosing operation. */
  public void bindView(@Nullable Object array, long at, int access, long blockBytes, int blocks) {
    user.setChecked(array, at);
    this.access = access;
    this.blockBytes = blockBytes;
    bytes = blockBytes * blocks;
  }

  /** Sets only the size, for a transfer whose buffer the transport already has. */
  public void setBytes(long length) {
    bytes = length;
    blockBytes = length;
  }

  /** Adds a view of the next rank's block. All lie in the array of the first that is not empty. */
  public void bindViewOfBlock(@Nullable Object array, long at, int access, long blockBytes) {
    if (shape == Shape.REGULAR) {
      table().reset(0);
      this.access = access;
      shape = Shape.DISPLACEMENTS;
    }
    if (bytes == 0) {
      user.setChecked(array, at);
    }
    long offset = blockBytes == 0 ? 0 : at - user.origin();
    table().addPacked(offset, blockBytes);
    bytes += blockBytes;
    first = Math.min(first, offset);
    end = Math.max(end, offset + blockBytes);
  }

  /** Returns whether the blocks may differ in size or lie apart. */
  public boolean isVector() {
    return shape != Shape.REGULAR;
  }

  /** Stands for one block of the operation's other operand, or for the {@link #WHOLE} of it. */
  public void alias(Binding other, int block) {
    source = other;
    sourceBlock = block;
    bytes = block == WHOLE ? other.bytes : other.bytes(block);
    blockBytes = bytes;
  }

  /**
   * Leaves the packing of a large message with gaps to the transport, and does as {@link
   * #pipeline}. Nothing else may touch the message.
   */
  public void stream() {
    if (bytes >= MIN_STREAMED) {
      if (packing == Packing.STAGED) {
        packing = Packing.STREAMED;
      }
      pipeline();
    }
  }

  /** Has a large message in device memory copied as the transport moves it. */
  public void pipeline() {
    if (bytes > MAX_UNPIPELINED && user.isOnDevice()) {
      packing = Packing.PIPELINED;
    }
  }

  /** Works on a private copy, whatever the datatype. */
  public void stage() {
    packing = bytes > 0 ? Packing.STAGED : Packing.NONE;
    if (shape == Shape.DISPLACEMENTS) {
      table().placePacked();
    }
  }

  /** Returns whether modules would see the same bytes of the user's through both operands. */
  public boolean overlaps(Binding other) {
    return user.sharesSpaceWith(other.user)
        && bytes > 0
        && other.bytes > 0
        && (packing == Packing.NONE || packing == Packing.PIPELINED)
        && (other.packing == Packing.NONE || other.packing == Packing.PIPELINED)
        && source == this
        && other.source == other
        && first < user.distanceTo(other.user) + other.end
        && user.distanceTo(other.user) + other.first < end;
  }

  /** Returns whether both operands are non-empty and start at the same byte of the user's. */
  public boolean startsWith(Binding other) {
    return user.sharesSpaceWith(other.user)
        && user.distanceTo(other.user) == 0
        && bytes > 0
        && other.bytes > 0;
  }

  /**
   * Returns whether the operation delivers bytes here, which an alias or a root's message is not.
   */
  public boolean isWritten() {
    return (access & WRITE) != 0;
  }

  /** Returns the user's bytes that are bound, or null if there are none or this is an alias. */
  public @Nullable BufferExtent bufferExtent() {
    if (bytes == 0 || source != this) {
      return null;
    }
    return new BufferExtent(
        user,
        shape == Shape.DISPLACEMENTS
            ? table().pieces()
            : List.of(new BufferExtent.Piece(layout, 0, bytes)));
  }

  /** Returns whether the user passed a buffer whose byte order is not the machine's. */
  public boolean isSwapped() {
    return source.user.isSwapped();
  }

  /** Returns the user's array or buffer, or null if no bytes of one are bound here. */
  public @Nullable Object argument() {
    return bytes == 0 ? null : user.argument();
  }

  /** Returns the name of the user's argument. */
  public String name() {
    return user.name();
  }

  /** Returns whether the user passed a direct buffer. */
  public boolean isDirect() {
    return user.isDirect();
  }

  /** Returns whether the user passed device memory, for this or for what it stands for. */
  public boolean isOnDevice() {
    return source.user.isOnDevice();
  }

  /** Returns whether it stands for all or part of the other operand, as in an in-place call. */
  public boolean isAlias() {
    return source != this;
  }

  /** Returns whether the user passed memory that {@link Operand#holdArena} must keep open. */
  public boolean isInArena() {
    return user.isInArena();
  }

  /** Returns the allocation, for an operand opened on the device. It may be 0 if that is empty. */
  public long handle() {
    return isOnDevice() ? source.user.range().handle() : 0;
  }

  /** Returns the packed size of all blocks. */
  public long bytes() {
    return bytes;
  }

  /** Returns the packed size of one rank's block. */
  public long bytes(int block) {
    return shape != Shape.REGULAR ? table().bytes(block) : blockBytes;
  }

  /** Does as {@link Operand#shorten} for every run, for the block that a rank sends to itself. */
  public void shortenOwn(int block, long length) {
    ownBlock = block;
    ownLength = length;
  }

  /** Returns whether this rank sends itself less than its receive block holds. */
  public boolean isOwnShort() {
    return ownLength >= 0;
  }

  /** Returns the number of blocks, which is 0 if they are regular and empty. */
  public int blocks() {
    return shape != Shape.REGULAR
        ? table().size()
        : blockBytes == 0 ? 0 : (int) (bytes / blockBytes);
  }

  /** Returns the datatype of one rank's block, which the program bound and is not empty. */
  public Layout layout(int block) {
    if (source != this) {
      return source.layout(sourceBlock == WHOLE ? block : sourceBlock);
    }
    return shape != Shape.REGULAR ? table().layout(block) : layout;
  }

  /** Returns where one rank's block lies, counted from {@link Operand#at}. */
  public long offset(int block) {
    return shape != Shape.REGULAR ? table().offset(block) : block * blockBytes;
  }

  /** Binds the same single block as another operand, to be read. */
  public void bindLike(Binding other) {
    user.setLike(other.user);
    access = READ;
    layout = other.layout;
    bytes = other.bytes;
    blockBytes = other.blockBytes;
    first = other.first;
    end = other.end;
    packing = other.packing == Packing.NONE ? Packing.NONE : Packing.STAGED;
  }

  /** Forgets the binding, which leaves an operand of no bytes. */
  public void clear() {
    user.clear();
    ownLength = -1;
    access = 0;
    bytes = 0;
    blockBytes = 0;
    first = 0;
    end = 0;
    // Storing a reference runs the collector's barrier, which the usual call can skip.
    if (source != this || shape != Shape.REGULAR || packing != Packing.NONE) {
      source = this;
      shape = Shape.REGULAR;
      packing = Packing.NONE;
    }
  }
}
