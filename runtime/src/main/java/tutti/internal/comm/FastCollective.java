package tutti.internal.comm;

import java.lang.ref.Reference;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;
import tutti.internal.Failure;
import tutti.internal.coll.BlockingDriver;
import tutti.internal.memory.ArenaHold;
import tutti.internal.memory.ArrayOffset;
import tutti.internal.memory.Memory;
import tutti.internal.operand.Operand;
import tutti.internal.operation.Operation;
import tutti.internal.operation.ReductionCheck;
import tutti.internal.pml.ReservedTags;
import tutti.internal.reduce.Kernel;
import tutti.spi.Collective;
import tutti.spi.OpClass;

/** The fast path of a blocking collective on a {@link Communicator}. */
public final class FastCollective {
  private FastCollective() {}

  /**
   * Runs a blocking collective, which becomes an operation only if one native call does not
   * complete it. It takes the lock itself. {@link BlockingDriver#call} describes the arguments.
   *
   * @return false if nothing has happened, and the call must be made as an operation
   */
  public static boolean run(
      Communicator on,
      String call,
      Collective collective,
      int root,
      long bytes,
      @Nullable Kernel kernel,
      long @Nullable [] blocks,
      @Nullable Object input,
      long inputAt,
      long inputBytes,
      @Nullable Object output,
      long outputAt,
      long outputBytes,
      boolean writes) {
    if (input instanceof ArrayOffset || output instanceof ArrayOffset) {
      boolean inPlace = input == output;
      if (input instanceof ArrayOffset part) {
        inputAt += part.bytes;
        input = part.array;
      }
      if (output instanceof ArrayOffset part) {
        outputAt += part.bytes;
        output = part.array;
      }
      if (input == output && !inPlace) {
        // The two may overlap.
        return false;
      }
    }
    int inputType = Memory.UNKNOWN;
    int outputType = Memory.UNKNOWN;
    if (input != null || inputBytes != 0) {
      inputType = Memory.typeOf(input, inputAt + inputBytes, false);
      if (inputType == Memory.UNKNOWN) {
        return false;
      }
    }
    if (output != null || outputBytes != 0) {
      outputType = Memory.typeOf(output, outputAt + outputBytes, writes);
      if (outputType == Memory.UNKNOWN) {
        return false;
      }
    }
    if (kernel != null
        && ((inputType ^ kernel.usualType) | (outputType ^ kernel.usualType)) != 0
        && !(ReductionCheck.passes(kernel, input)
            && (output == input || ReductionCheck.passes(kernel, output)))) {
      return false;
    }
    if (!on.progress.tryEnter()) {
      return false;
    }
    ArenaHold inputHold = null;
    ArenaHold outputHold = null;
    try {
      BlockingDriver driver =
          on.table == null || on.freed || on.remoteGroup != null
              ? null
              : on.table.selectBlocking(collective, bytes, kernel, on.size);
      if (driver == null) {
        return false;
      }
      if (inputType == Memory.DIRECT || outputType == Memory.DIRECT) {
        try {
          inputHold = ArenaHold.take("sendbuf", input);
          outputHold = ArenaHold.take("recvbuf", output);
        } catch (Failure closed) {
          // The general path rejects the buffer too, and makes the peers fail.
          return false;
        }
      }
      int next = (on.sequence + 1) & (ReservedTags.SEQUENCE_LIMIT - 1);
      int status =
          driver.call(
              root,
              next,
              bytes,
              kernel,
              blocks,
              input,
              inputType,
              inputAt,
              inputBytes,
              output,
              outputType,
              outputAt,
              outputBytes,
              writes);
      if (status == BlockingDriver.DECLINED) {
        return false;
      }
      on.sequence = next;
      if (status == BlockingDriver.STARTED) {
        Operation operation = on.home().executors().operations().take();
        try {
          bindBuffer(operation.input(), input, inputAt, inputBytes, Operand.READ);
          bindBuffer(
              operation.output(),
              output,
              outputAt,
              outputBytes,
              writes ? Operand.WRITE : Operand.READ);
          operation.observation().setCall(call);
          operation.route(
              on,
              on.channel(),
              on.table().serving(kernel).select(collective, bytes, OpClass.PREDEFINED));
          operation
              .collective()
              .describe(collective, bytes, kernel, kernel == null ? 1 : kernel.itemBytes());
          operation.address(root, next);
          operation.run();
        } finally {
          operation.dispose();
          Reference.reachabilityFence(input);
          Reference.reachabilityFence(output);
        }
      }
      if (kernel != null && kernel.averages()) {
        kernel.divide(output, outputAt, outputBytes, on.size);
      }
      return true;
    } finally {
      try {
        if (inputHold != null || outputHold != null) {
          ArenaHold.release(inputHold);
          ArenaHold.release(outputHold);
        }
        on.progress.leaveFastPath();
      } catch (StackOverflowError e) {
        on.progress.lock.abandoned = true;
      }
    }
  }

  private static void bindBuffer(
      Operand operand, @Nullable Object memory, long at, long bytes, int access) {
    if (memory instanceof Buffer direct) {
      operand.bindView(null, Memory.addressOf(direct) + at, access, bytes, 1);
      operand.holdArenaOf(direct);
    } else {
      operand.bindView(memory, at, access, bytes, 1);
    }
  }
}
