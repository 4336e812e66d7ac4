package tutti.internal.gpu.backend;

import tutti.internal.datatype.Element;
import tutti.internal.device.Device;
import tutti.internal.device.Stream;
import tutti.internal.reduce.Operator;

/** What every back end's stream shares: how its work becomes launches of {@code kernels.c}. */
abstract class KernelStream implements Stream {
  /** The threads of a block. */
  static final int BLOCK_THREADS = 256;

  /** The most arguments that a kernel has. */
  static final int MAX_WORDS = 20;

  /**
   * The size of {@link #partial}: a multiple of every kernel's chunk that fits a large GPU's cache.
   */
  static final long PARTIAL_BYTES = 6 << 20;

  private static final int MAX_INPUTS = 8;
  private static final int FIRST_INPUT_WORD = 4;

  /** Up to this many blocks each thread has one chunk, which keeps the most loads in flight. */
  private static final int MAX_BLOCKS = 1 << 16;

  private final Device device;
  private final long[] words = new long[MAX_WORDS];

  /** Holds a result between the launches of a long reduction; 0 until there is one. */
  private long partial;

  KernelStream(Device device) {
    this.device = device;
  }

  /**
   * Queues a kernel on {@code blocks} blocks of {@link #BLOCK_THREADS}.
   *
   * @param words its {@code count} arguments, each of 64 bits; the array is free again on return
   */
  abstract void launch(DeviceKernel kernel, long[] words, int count, int blocks);

  /** Waits for the queued work, whose errors it ignores, and frees the driver's stream. */
  abstract void destroy();

  @Override
  public final void reduce(
      Operator operator,
      Element element,
      long[] places,
      int inputs,
      long toHandle,
      long toOffset,
      long bytes) {
    DeviceKernel kernel = DeviceKernel.of(operator, element);
    if (bytes == 0) {
      return;
    }
    if (inputs <= MAX_INPUTS) {
      setInputs(0, places, 0, inputs, 0);
      launchReduction(kernel, inputs, toHandle, toOffset, bytes);
      return;
    }
    if (partial == 0) {
      partial = device.allocate(PARTIAL_BYTES);
    }
    for (long at = 0; at < bytes; at += PARTIAL_BYTES) {
      long length = Math.min(PARTIAL_BYTES, bytes - at);
      // The result may be an input that is yet to be read, so only the last launch writes it.
      for (int done = 0; done < inputs; ) {
        int carried = done == 0 ? 0 : 1;
        int taken = Math.min(MAX_INPUTS - carried, inputs - done);
        words[FIRST_INPUT_WORD] = partial;
        words[FIRST_INPUT_WORD + 1] = 0;
        setInputs(carried, places, done, taken, at);
        done += taken;
        boolean last = done == inputs;
        launchReduction(
            kernel, carried + taken, last ? toHandle : partial, last ? toOffset + at : 0, length);
      }
    }
  }

  /** Fills the kernel's inputs from {@code slot} on, and repeats the last in those left over. */
  private void setInputs(int slot, long[] places, int first, int count, long at) {
    for (int i = slot; i < MAX_INPUTS; i++) {
      int input = first + Math.min(i - slot, count - 1);
      words[FIRST_INPUT_WORD + 2 * i] = places[2 * input];
      words[FIRST_INPUT_WORD + 2 * i + 1] = places[2 * input + 1] + at;
    }
  }

  private void launchReduction(
      DeviceKernel kernel, int inputs, long toHandle, long toOffset, long bytes) {
    words[0] = toHandle;
    words[1] = toOffset;
    words[2] = bytes;
    words[3] = inputs;
    launchOver(kernel, MAX_WORDS, bytes);
  }

  @Override
  public final void divide(Element element, long handle, long offset, long bytes, int divisor) {
    DeviceKernel kernel = DeviceKernel.division(element);
    if (bytes == 0) {
      return;
    }
    words[0] = handle;
    words[1] = offset;
    words[2] = bytes;
    words[3] = divisor;
    launchOver(kernel, 4, bytes);
  }

  @Override
  public final void moveRuns(
      long tableHandle,
      long tableOffset,
      int runs,
      long spreadHandle,
      long packedHandle,
      long packedOffset,
      long bytes,
      boolean packs) {
    if (bytes == 0) {
      return;
    }
    words[0] = tableHandle;
    words[1] = tableOffset;
    words[2] = runs;
    words[3] = spreadHandle;
    words[4] = packedHandle;
    words[5] = packedOffset;
    words[6] = bytes;
    words[7] = packs ? 1 : 0;
    launchOver(DeviceKernel.MOVE_RUNS, 8, bytes);
  }

  private void launchOver(DeviceKernel kernel, int count, long bytes) {
    long blocks = (bytes - 1) / ((long) BLOCK_THREADS * kernel.chunkBytes()) + 1;
    launch(kernel, words, count, (int) Math.min(MAX_BLOCKS, blocks));
  }

  @Override
  public final void close() {
    destroy();
    long allocation = partial;
    partial = 0;
    if (allocation != 0) {
      device.free(allocation);
    }
  }
}
