package tutti;

import static tutti.internal.calls.Form.BLOCKING;
import static tutti.internal.calls.Form.IMMEDIATE;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import tutti.internal.calls.BlockingCollectives;
import tutti.internal.calls.Collectives;
import tutti.internal.calls.CommHandle;
import tutti.internal.calls.OpHandle;
import tutti.internal.calls.RequestHandle;
import tutti.internal.calls.TypeHandle;
import tutti.spi.Collective;

/** The collectives on memory that the program gives, each of which is one MPI call. */
final class MemoryCollectives {
  final CommHandle<MpiException> handle;
  final int rank;
  final int size;

  MemoryCollectives(CommHandle<MpiException> handle, int rank, int size) {
    this.handle = handle;
    this.rank = rank;
    this.size = size;
  }

  void broadcast(String call, Object data, int root) {
    Primitive element = Data.asItIs(data);
    if (element == null) {
      broadcastAny(call, data, root);
    } else {
      BlockingCollectives.bcast(handle, call, data, Data.count(data), element.datatype, root);
    }
  }

  private void broadcastAny(String call, Object data, int root) {
    Object all = Data.of(call, data);
    Object memory = rank == root ? Data.source(all) : Data.target(all);
    int count = Data.count(all);
    BlockingCollectives.bcast(handle, call, memory, count, Data.element(all).datatype, root);
    if (rank != root) {
      Data.deliver(all, count);
    }
  }

  CompletableFuture<Void> startBroadcast(String call, Object data, int root) {
    Object all = Data.of(call, data);
    Object memory = rank == root ? Data.source(all) : Data.target(all);
    int count = Data.count(all);
    return Transfer.of(
        call,
        Collectives.bcast(handle, call, IMMEDIATE, memory, count, Data.element(all).datatype, root),
        () -> {
          if (rank != root) {
            Data.deliver(all, count);
          }
        });
  }

  /** Works in place, on what {@link Data#of} has returned. */
  RequestHandle<MpiException> startAllReduce(String call, Object all, Reduction how) {
    Primitive element = Data.element(all);
    return Collectives.reduce(
        handle,
        call,
        IMMEDIATE,
        Collective.ALLREDUCE,
        null,
        Data.source(all),
        Data.count(all),
        element.datatype,
        how.on(element),
        0);
  }

  /** It is small enough to inline, and looks only once at memory that MPI takes as it is. */
  void allReduceInPlace(String call, Object data, Reduction how) {
    Primitive element = Data.asItIs(data);
    if (element == null) {
      reduceInPlace(call, Collective.ALLREDUCE, data, how, 0);
      return;
    }
    BlockingCollectives.reduce(
        handle,
        call,
        Collective.ALLREDUCE,
        null,
        data,
        Data.count(data),
        element.datatype,
        how.on(element),
        0);
  }

  void reduceInPlace(String call, Collective kind, Object data, Reduction how, int root) {
    Data.requireTyped(call, data);
    Object all = Data.of(call, data);
    int count = Data.count(all);
    reduce(call, kind, null, Data.source(all), count, Data.element(all), how, root);
    if (kind != Collective.REDUCE || rank == root) {
      Data.deliver(all, count);
    }
  }

  void reduceInto(
      String call, Collective kind, Object data, @Nullable Object result, Reduction how, int root) {
    Data.requireTyped(call, data);
    Object from = Data.ofInput(call, data);
    Object into = kind != Collective.REDUCE || rank == root ? Data.of(call, result) : null;
    int count = Data.count(from);
    if (into != null) {
      Data.requireTimes(call, from, 1, into);
    }
    Object target = into == null ? null : Data.target(into);
    reduce(call, kind, Data.source(from), target, count, Data.element(from), how, root);
    if (into != null) {
      Data.deliver(into, count);
    }
  }

  /** A null input means in place. */
  void reduce(
      String call,
      Collective kind,
      @Nullable Object input,
      @Nullable Object output,
      int count,
      Primitive element,
      Reduction how,
      int root) {
    OpHandle op = how.on(element);
    TypeHandle type = element.datatype;
    if (kind == Collective.ALLREDUCE || kind == Collective.REDUCE) {
      BlockingCollectives.reduce(handle, call, kind, input, output, count, type, op, root);
    } else {
      Collectives.reduce(handle, call, BLOCKING, kind, input, output, count, type, op, root);
    }
  }

  void reduceScatter(String call, Object data, Object result, Reduction how) {
    Data.requireTyped(call, data);
    Object from = Data.of(call, data);
    Object into = Data.of(call, result);
    Data.requireTimes(call, into, size, from);
    Primitive element = Data.element(into);
    int count = Data.count(into);
    BlockingCollectives.reduceScatter(
        handle,
        call,
        Collective.REDUCE_SCATTER_BLOCK,
        Data.source(from),
        Data.target(into),
        count,
        null,
        element.datatype,
        how.on(element));
    Data.deliver(into, count);
  }

  /** Gathers, allgathers or scatters blocks of one length. */
  void blocks(String call, Collective kind, Object block, @Nullable Object blocks, int root) {
    boolean scatters = kind == Collective.SCATTER;
    Object own = scatters ? Data.of(call, block) : Data.ofInput(call, block);
    Object all = kind == Collective.ALLGATHER || rank == root ? Data.of(call, blocks) : null;
    if (all != null) {
      Data.requireTimes(call, own, size, all);
    }
    int count = Data.count(own);
    TypeHandle type = Data.element(own).datatype;
    Object one = scatters ? Data.target(own) : Data.source(own);
    Object many = all == null ? null : scatters ? Data.source(all) : Data.target(all);
    BlockingCollectives.blocks(
        handle, call, kind, one, count, type, many, count, null, null, type, root);
    if (scatters) {
      Data.deliver(own, count);
    } else if (all != null) {
      Data.deliver(all, count * size);
    }
  }

  void allToAll(String call, Object data, Object result) {
    Object from = Data.of(call, data);
    Object into = Data.of(call, result);
    Data.requireTimes(call, from, 1, into);
    int count = Data.count(from);
    if (count % size != 0) {
      throw Errors.argument(
          call,
          count
              + " elements do not make "
              + size
              + " equal blocks; pass a multiple, or allToAll with a row for each rank");
    }
    TypeHandle type = Data.element(from).datatype;
    int block = count / size;
    BlockingCollectives.allToAll(
        handle, call, Data.source(from), block, type, Data.target(into), block, type);
    Data.deliver(into, count);
  }
}
