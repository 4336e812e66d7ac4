package tutti.internal.gpu;

import java.util.ArrayList;
import java.util.List;
import tutti.internal.gpu.team.GpuProtocol;
import tutti.internal.gpu.team.GpuTeam;
import tutti.internal.operand.Operand;
import tutti.internal.operation.Operation;

/**
 * The path {@code pipeline}: splits a call into segments, and runs the host's collective on one
 * while the device copies those before and after it. Unlike the other paths, it lets some ranks'
 * operands be in host memory.
 *
 * <pre>
 * download   0 1 2 3 4
 * host         0 1 2 3 4
 * upload         0 1 2 3 4
 * </pre>
 */
final class Pipeline implements GpuProtocol {
  /** Segment i uses chunk i % DEPTH. Stream order keeps it from overwriting segment i - DEPTH. */
  private static final int DEPTH = 3;

  private final GpuTeam team;
  private final long segmentBytes;

  Pipeline(GpuTeam team, long segmentBytes) {
    this.team = team;
    this.segmentBytes = segmentBytes;
  }

  @Override
  public boolean serves(Operation operation) {
    return switch (operation.collective().kind()) {
      case BCAST, REDUCE, ALLREDUCE, SCAN, EXSCAN -> true;
      default -> false;
    };
  }

  @Override
  public void run(Runnable done) {
    new Run(team.operation(), done).start();
  }

  private final class Run {
    private final Operation operation;
    private final Runnable done;
    private final Operand input;
    private final Operand output;
    private final long total;
    private final long segment;
    private final boolean onDevice;
    private final long[] marks = new long[DEPTH];
    private final List<Chunk> chunks = new ArrayList<>();

    Run(Operation operation, Runnable done) {
      this.operation = operation;
      this.done = done;
      input = operation.input();
      output = operation.output();
      total = operation.collective().selectionBytes();
      segment = Math.min(total, segmentBytes - segmentBytes % operation.collective().unit());
      onDevice = MemoryTypeInfo.isReady(operation);
    }

    void start() {
      if (onDevice) {
        team.runUnlessFailed(team::stream);
        for (int slot = 0; slot < DEPTH && slot * segment < total; slot++) {
          chunks.add(Chunk.acquire(team));
          download(slot);
        }
      }
      step(0);
    }

    private void download(long index) {
      Operand source = input.bytes() > 0 ? input : output;
      if (input.bytes() > 0 || !output.isWritten()) {
        long from = source.at() + index * segment;
        team.runUnlessFailed(
            () -> team.stream().download(source.handle(), from, chunk(index), size(index)));
      }
      marks[(int) (index % DEPTH)] = team.mark();
    }

    private void step(long index) {
      long mark = marks[(int) (index % DEPTH)];
      if (index * segment >= total) {
        team.afterStream(this::end);
      } else {
        team.when(() -> team.reached(mark), () -> communicate(index));
      }
    }

    private void communicate(long index) {
      var call = operation.collective();
      Operation child = team.child(call.kind(), operation.peer(), size(index), call.reducer());
      child.collective().divideBy(call.divisor());
      bindSegment(input, child.input(), Operand.READ, index);
      bindSegment(output, child.output(), output.isWritten() ? Operand.WRITE : Operand.READ, index);
      child.start(operation.failure());
      team.when(
          () -> !child.isActive(),
          () -> {
            team.endChild(child);
            if (onDevice) {
              upload(index);
            }
            step(index + 1);
          });
    }

    private void bindSegment(Operand whole, Operand part, int access, long index) {
      if (whole.bytes() == 0) {
        return;
      }
      if (onDevice) {
        part.bindView(null, chunk(index), access, size(index), 1);
      } else {
        part.bindView(whole.array(), whole.at() + index * segment, access, size(index), 1);
      }
    }

    private void upload(long index) {
      long to = output.at() + index * segment;
      if (output.isWritten()) {
        team.runUnlessFailed(
            () -> team.stream().upload(chunk(index), output.handle(), to, size(index)));
      }
      if ((index + DEPTH) * segment < total) {
        download(index + DEPTH);
      }
    }

    private void end() {
      chunks.forEach(Chunk::release);
      done.run();
    }

    private long chunk(long index) {
      return chunks.get((int) (index % DEPTH)).address();
    }

    private long size(long index) {
      return Math.min(segment, total - index * segment);
    }
  }
}
