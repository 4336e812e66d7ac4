package tutti.internal.operation;

import org.jspecify.annotations.Nullable;
import tutti.internal.reduce.Reducer;
import tutti.spi.Collective;

/** What an {@link Operation} that is a collective has besides its operands. */
public final class CollectiveState {
  private Collective collective = Collective.BARRIER;
  private @Nullable Reducer reducer;
  private long selectionBytes;
  private long unit;
  private long announced;
  private boolean exact;

  boolean described;
  boolean agreed;
  boolean renumbered;
  int divisor;
  @Nullable String path;

  CollectiveState() {}

  /** Sets what {@link tutti.spi.Call} reports beyond the operands. */
  public void describe(
      Collective collective, long selectionBytes, @Nullable Reducer reducer, long unit) {
    described = true;
    this.collective = collective;
    this.selectionBytes = selectionBytes;
    this.reducer = reducer;
    this.unit = unit;
    announced = 0;
    agreed = false;
    exact = false;
  }

  public Collective kind() {
    return collective;
  }

  /** Returns {@link tutti.spi.Call#bytes}. */
  public long selectionBytes() {
    return selectionBytes;
  }

  public @Nullable Reducer reducer() {
    return reducer;
  }

  /** Returns {@link tutti.spi.Call#unit}. */
  public long unit() {
    return unit;
  }

  /**
   * Makes the output an average of so many contributions. Modules only sum, and the operation
   * divides as it finishes, unless it has taken a {@linkplain #setPath path}: that divides itself.
   */
  public void divideBy(int contributions) {
    divisor = contributions;
  }

  /** Returns by what the finished sum must be divided, if that is more than 1. */
  public int divisor() {
    return divisor;
  }

  /** Gives each run a tag of its own, so that none meets what a failed one has left behind. */
  public void renumberEachRun() {
    renumbered = true;
  }

  /** Makes this collective fail with any rank that has not announced the same positive size. */
  public void announce(long size) {
    announced = size;
  }

  /** Returns the size that was announced, or 0. */
  public long announced() {
    return announced;
  }

  /** Notes that all ranks are known to give this run of a collective the same size. */
  public void agree() {
    agreed = true;
  }

  public boolean isAgreed() {
    return agreed;
  }

  /** Makes a block that is shorter than its receive count an error, whatever the collective. */
  public void requireExactCounts() {
    exact = true;
  }

  public boolean requiresExactCounts() {
    return exact;
  }

  /**
   * Notes that an interposing module runs this in place of the selected one, and by which protocol.
   */
  public void setPath(String protocol) {
    path = protocol;
  }

  /** Returns what {@link #setPath} noted, if it was called since the start. */
  public @Nullable String path() {
    return path;
  }

  void clear() {
    described = false;
    renumbered = false;
    divisor = 0;
    reducer = null;
  }
}
