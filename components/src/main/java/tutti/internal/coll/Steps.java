package tutti.internal.coll;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.op.Operation;
import tutti.spi.Call;
import tutti.spi.Collective;
import tutti.spi.Plan;

/**
 * One operation as an algorithm sees it, and the steps that the algorithm writes, in a reusable
 * array. Each step is checked as it is written, so a faulty component cannot crash the JVM.
 *
 * <p>A position is an area's number in the top four bits plus a signed offset.
 */
final class Steps implements Plan, Call {
  static final int SEND = 0;
  static final int RECEIVE = 1;
  static final int COPY = 2;
  static final int REDUCE = 3;
  static final int END_ROUND = 4;

  static final int INPUT = 1;
  static final int OUTPUT = 2;
  static final int SCRATCH = 3;

  private static final int AREA_SHIFT = 60;
  private static final int WORDS = 5;
  private static final long MOST_SCRATCH = 1L << 56;

  private long[] words = new long[16 * WORDS];
  private int count;
  private long scratchBytes;
  private @Nullable Operation operation;

  /** Starts an empty plan for an operation, or with null lets go of the last. */
  void reset(@Nullable Operation next) {
    operation = next;
    count = 0;
    scratchBytes = 0;
  }

  Operation operation() {
    return Objects.requireNonNull(operation);
  }

  int count() {
    return count;
  }

  long scratchBytes() {
    return scratchBytes;
  }

  int kind(int step) {
    return (int) words[step * WORDS];
  }

  /** Returns a transfer's peer, or a reduction's right operand. */
  long other(int step) {
    return words[step * WORDS + 1];
  }

  long from(int step) {
    return words[step * WORDS + 2];
  }

  long to(int step) {
    return words[step * WORDS + 3];
  }

  long length(int step) {
    return words[step * WORDS + 4];
  }

  static int areaOf(long position) {
    return (int) ((position + (1L << (AREA_SHIFT - 1))) >>> AREA_SHIFT);
  }

  static long offsetOf(long position) {
    return position - startOf(areaOf(position));
  }

  private static long startOf(int area) {
    return (long) area << AREA_SHIFT;
  }

  @Override
  public long scratch(long bytes) {
    if (bytes < 0 || bytes > MOST_SCRATCH - scratchBytes) {
      throw faulty("asks for " + bytes + " bytes of scratch");
    }
    long position = startOf(SCRATCH) + scratchBytes;
    scratchBytes += (bytes + 63) & -64;
    return position;
  }

  @Override
  public void send(int peer, long from, long bytes) {
    add(SEND, checked(peer), checked(from, bytes, false), 0, bytes);
  }

  @Override
  public void receive(int peer, long to, long bytes) {
    add(RECEIVE, checked(peer), 0, checked(to, bytes, true), bytes);
  }

  @Override
  public void copy(long from, long to, long bytes) {
    if (bytes != 0 && !isSameByte(from, to)) {
      add(COPY, 0, checked(from, bytes, false), checked(to, bytes, true), bytes);
    }
  }

  @Override
  public void reduce(long left, long right, long to, long bytes) {
    if (operation().reducer() == null || bytes % unit() != 0) {
      throw faulty("reduces " + bytes + " bytes, which the call's operation does not allow");
    }
    if (bytes != 0) {
      add(
          REDUCE,
          checked(right, bytes, false),
          checked(left, bytes, false),
          checked(to, bytes, true),
          bytes);
    }
  }

  @Override
  public void endRound() {
    add(END_ROUND, 0, 0, 0, 0);
  }

  private void add(int kind, long other, long from, long to, long bytes) {
    int at = count++ * WORDS;
    if (at == words.length) {
      words = Arrays.copyOf(words, 2 * at);
    }
    words[at] = kind;
    words[at + 1] = other;
    words[at + 2] = from;
    words[at + 3] = to;
    words[at + 4] = bytes;
  }

  /** Returns the array that holds a position, or null if it is native. */
  @Nullable Object arrayOf(long position) {
    return switch (areaOf(position)) {
      case INPUT -> operation().input().array();
      case OUTPUT -> operation().output().array();
      default -> null;
    };
  }

  /** Returns a position's offset or address, given that of the scratch. */
  long locate(long position, long scratch) {
    return offsetOf(position)
        + switch (areaOf(position)) {
          case INPUT -> operation().input().at();
          case OUTPUT -> operation().output().at();
          default -> scratch;
        };
  }

  private boolean isSameByte(long a, long b) {
    return a == b
        || (areaOf(a) != SCRATCH
            && areaOf(b) != SCRATCH
            && arrayOf(a) == arrayOf(b)
            && locate(a, 0) == locate(b, 0));
  }

  private int checked(int peer) {
    if (peer < 0 || peer >= size()) {
      throw faulty("names rank " + peer + " of " + size());
    }
    return peer;
  }

  private long checked(long position, long bytes, boolean write) {
    if (bytes == 0) {
      return startOf(SCRATCH);
    }
    long offset = offsetOf(position);
    boolean allowed =
        switch (areaOf(position)) {
          case INPUT -> operation().input().allows(offset, bytes, write);
          case OUTPUT -> operation().output().allows(offset, bytes, write);
          case SCRATCH -> offset >= 0 && bytes <= scratchBytes - offset;
          default -> false;
        };
    if (bytes < 0 || !allowed) {
      throw faulty(
          (write ? "writes " : "reads ")
              + bytes
              + " bytes at offset "
              + offset
              + ", outside what it may");
    }
    return position;
  }

  private Failure faulty(String problem) {
    return new Failure(
        ErrorClass.INTERN,
        "the plan for "
            + collective()
            + " "
            + problem
            + "; find its component with coll_verbose and leave it out with coll=^name");
  }

  @Override
  public Collective collective() {
    return operation().collective();
  }

  @Override
  public int rank() {
    return operation().channel().rank();
  }

  @Override
  public int size() {
    return operation().channel().size();
  }

  @Override
  public int root() {
    return operation().peer();
  }

  @Override
  public long bytes() {
    return operation().selectionBytes();
  }

  @Override
  public long unit() {
    return operation().unit();
  }

  @Override
  public long input() {
    return input(0);
  }

  @Override
  public long input(int rank) {
    return startOf(INPUT) + operation().input().offset(rank);
  }

  @Override
  public long inputBytes() {
    return inputBytes(0);
  }

  @Override
  public long inputBytes(int rank) {
    return operation().input().bytes(rank);
  }

  @Override
  public long output() {
    return output(0);
  }

  @Override
  public long output(int rank) {
    return startOf(OUTPUT) + operation().output().offset(rank);
  }

  @Override
  public long outputBytes() {
    return outputBytes(0);
  }

  @Override
  public long outputBytes(int rank) {
    return operation().output().bytes(rank);
  }
}
