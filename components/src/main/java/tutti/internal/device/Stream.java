package tutti.internal.device;

import tutti.internal.datatype.Element;
import tutti.internal.reduce.Operator;

/**
 * A queue of work that a {@link Device} runs in order. Methods only queue, unless they say
 * otherwise; an error may be thrown by them, or later by {@link #reached} or {@link #await}. One
 * thread at a time uses a stream. Offsets and sizes need no alignment, and 0 bytes do nothing.
 */
public interface Stream {
  /** Copies from pinned host memory. */
  void upload(long from, long toHandle, long toOffset, long bytes);

  /** Copies to pinned host memory. */
  void download(long fromHandle, long fromOffset, long to, long bytes);

  /** Copies between ranges that do not overlap. */
  void copy(long fromHandle, long fromOffset, long toHandle, long toOffset, long bytes);

  /**
   * Combines packed inputs from left to right, with the bits that the host's kernel gives. Like
   * that, it only sums for AVG.
   *
   * @param places a handle and an offset for each input; the array is free again on return
   * @param inputs 2 or more. The result may be the very bytes of any one of them
   */
  void reduce(
      Operator operator,
      Element element,
      long[] places,
      int inputs,
      long toHandle,
      long toOffset,
      long bytes);

  /**
   * Divides packed elements of a floating-point or complex type where they lie, with the bits that
   * the host's kernel gives.
   */
  void divide(Element element, long handle, long offset, long bytes, int divisor);

  /**
   * Copies runs of bytes between a spread-out allocation and a packed one, in one launch.
   *
   * @param tableHandle holds, from the aligned {@code tableOffset} on, a pair of longs for each
   *     run: its offset in the spread allocation, and the offset in the packed allocation at which
   *     it ends. The first run starts there at {@code packedOffset}, and each other one where the
   *     run before ends. No run is empty
   * @param packs whether the packed allocation is the one written
   */
  void moveRuns(
      long tableHandle,
      long tableOffset,
      int runs,
      long spreadHandle,
      long packedHandle,
      long packedOffset,
      long bytes,
      boolean packs);

  /** Makes the work queued from now on wait, on the device, for an event of the same device. */
  void waitFor(Event event);

  /**
   * Makes the work that a program's stream gets from now on wait, on the device, for all that is
   * queued here so far. Under OpenCL it must not be {@link Device#DEFAULT_STREAM}.
   */
  void orderBefore(long programStream);

  /**
   * Returns a mark, like an event, behind all work queued so far. Marks grow, and mark 0 is always
   * reached.
   */
  long mark();

  /** Returns whether the work before a mark is over, without waiting. */
  boolean reached(long mark);

  /** Waits until the work before a mark is over. If it throws, none of that work still runs. */
  void await(long mark);

  /** Returns the driver's own handle for the stream. */
  long handle();

  /** Waits for the queued work, whose errors it ignores, and frees the stream. */
  void close();
}
