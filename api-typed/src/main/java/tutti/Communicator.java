package tutti;

import static tutti.internal.calls.Form.BLOCKING;
import static tutti.internal.calls.Form.IMMEDIATE;
import static tutti.spi.Collective.ALLGATHER;
import static tutti.spi.Collective.ALLREDUCE;
import static tutti.spi.Collective.EXSCAN;
import static tutti.spi.Collective.GATHER;
import static tutti.spi.Collective.REDUCE;
import static tutti.spi.Collective.SCAN;
import static tutti.spi.Collective.SCATTER;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import mpi.CartComm;
import mpi.Comm;
import mpi.Intracomm;
import mpi.MPI;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.calls.BlockingCollectives;
import tutti.internal.calls.Collectives;
import tutti.internal.calls.CommHandle;
import tutti.internal.calls.MpiState;
import tutti.internal.calls.PointToPoint;
import tutti.internal.comm.MessageDriver;
import tutti.internal.progress.Progress;

/**
 * A group of ranks, and the calls among them. Every rank makes the same collective calls in the
 * same order, from one thread at a time. Any thread may send and receive.
 *
 * <p>The calls take three kinds of data:
 *
 * <ul>
 *   <li>A <em>value</em>, of type {@code V}, is a primitive or a primitive array of any depth. The
 *       call returns a new one.
 *   <li><em>Memory</em> is a primitive array, a {@link Slice}, the remaining elements of a {@link
 *       java.nio.Buffer}, or a {@link tutti.gpu.DeviceBuffer} as bytes. Calls whose names end in
 *       {@code Into} or {@code InPlace} fill it, and allocate nothing unless it is an array of
 *       arrays or a buffer whose position is not 0. They move no buffer's position.
 *   <li>An <em>object</em>, of type {@code T}, comes with its class or its {@link Codec}, and may
 *       be null.
 * </ul>
 *
 * <p>An unfit argument gives {@link IllegalArgumentException} or {@link MpiException}.
 */
@SuppressWarnings("unchecked") // A call on a value returns that value's type.
public sealed class Communicator implements AutoCloseable permits Grid {
  /** In a receive, stands for any rank or any tag. */
  public static final int ANY = -1;

  /** A rank with which sends and receives do nothing, such as the one beyond a grid's edge. */
  public static final int NO_RANK = MessageDriver.PROC_NULL;

  // The tags on the private duplicate.
  static final int REDUCE_TAG = 0;
  static final int MAP_TAG = 1;
  static final int HALO_TAG = 2;
  private static final int FIRST_CHANNEL_TAG = 3;

  private final Intracomm comm;
  private final int rank;
  private final int size;
  private final Messages messages = new Messages();
  private final CommHandle<MpiException> handle = messages.handle;
  private final MemoryCollectives memory;
  private final ArrayCollectives arrays;
  private final ObjectCollectives objects;

  // Where a scalar is reduced.
  private final double[] oneDouble = new double[1];
  private final float[] oneFloat = new float[1];
  private final long[] oneLong = new long[1];
  private final int[] oneInt = new int[1];
  private final boolean[] oneBoolean = new boolean[1];

  private volatile @Nullable Messages privateMessages;
  private int nextChannelTag = FIRST_CHANNEL_TAG;

  /** Ties this object to the {@link Comm}, which either API may free. */
  private final class View implements CommHandle.View {
    Communicator owner() {
      return Communicator.this;
    }

    @Override
    public void freed() {
      handle.detach();
      Messages duplicate = privateMessages;
      if (duplicate != null) {
        var freed = duplicate.handle.live();
        duplicate.handle.detach();
        freed.free();
      }
    }
  }

  Communicator(Intracomm comm, tutti.internal.comm.Communicator ranks) {
    this.comm = comm;
    rank = ranks.rank;
    size = ranks.size;
    handle.attachBorrowed(ranks);
    memory = new MemoryCollectives(handle, rank, size);
    arrays = new ArrayCollectives(memory);
    objects = new ObjectCollectives(this, arrays);
  }

  /**
   * Returns the typed form of a communicator of package {@code mpi}, which is a {@link Grid} for a
   * {@link CartComm}. The two are one communicator: their messages match, and closing either frees
   * both. This is a local call.
   */
  public static Communicator of(Comm comm) {
    String call = "Communicator.of";
    if (!(comm instanceof Intracomm intra)) {
      throw Errors.argument(call, comm + " is no Intracomm; merge an Intercomm first");
    }
    return locked(
        call,
        () -> {
          CommHandle<?> theirs = MpiState.handleOf(comm);
          var ranks = theirs.live();
          if (theirs.view() instanceof View view) {
            return view.owner();
          }
          Communicator made =
              comm instanceof CartComm cart
                      && theirs.topology() instanceof tutti.internal.graph.Grid layout
                  ? new Grid(cart, ranks, layout)
                  : new Communicator(intra, ranks);
          theirs.setView(made.new View());
          return made;
        });
  }

  private static <T> T locked(String call, Supplier<T> body) {
    try {
      Progress progress = MpiState.runtime().progress();
      progress.enter(call);
      try {
        return body.get();
      } finally {
        progress.leave();
      }
    } catch (Failure failure) {
      throw Errors.of(call, failure);
    }
  }

  /** Returns this communicator as package {@code mpi} has it, for windows, files and the rest. */
  public Intracomm toMpi() {
    return comm;
  }

  /** Returns this process's number, from 0. */
  public final int rank() {
    return rank;
  }

  /** Returns how many ranks there are. */
  public final int size() {
    return size;
  }

  /**
   * Returns the duplicate on which this API's own messages travel. The first call is collective.
   */
  final Messages privateMessages(String call) {
    Messages duplicate = privateMessages;
    if (duplicate == null) {
      Messages made = new Messages();
      duplicate =
          locked(
              call,
              () -> {
                var ranks = handle.live();
                var copy = ranks.home().privateDuplicate(ranks);
                copy.rename(ranks.name());
                made.handle.attachBorrowed(copy);
                return made;
              });
      privateMessages = duplicate;
    }
    return duplicate;
  }

  private int checkedRoot(String call, int root) {
    if (root < 0 || root >= size) {
      throw Errors.of(
          call, ErrorClass.ROOT, "the root is " + root + "; pass a rank from 0 to " + (size - 1));
    }
    return root;
  }

  // Sends and receives.

  /** Sends a value or memory with tag 0. Above 64 KiB, this waits until it is being received. */
  public final void send(Object data, int to) {
    messages.send("send", data, to, 0);
  }

  /** Does as {@link #send(Object, int)} with a tag of 0 or more. */
  public final void send(Object data, int to, int tag) {
    messages.send("send", data, to, tag);
  }

  /** Does as {@link #send(Object, int, int)}, and always waits until it is being received. */
  public final void sendSynchronous(Object data, int to, int tag) {
    String call = "sendSynchronous";
    Object out = Messages.outgoing(call, data);
    PointToPoint.send(
        handle,
        call,
        BLOCKING,
        PointToPoint.Mode.SYNCHRONOUS,
        Data.source(out),
        Data.count(out),
        Data.element(out).datatype,
        to,
        tag);
  }

  /** Starts a send with tag 0. The data must not change until the future completes. */
  public final CompletableFuture<Void> sendAsync(Object data, int to) {
    return sendAsync(data, to, 0);
  }

  /** Does as {@link #sendAsync(Object, int)} with a tag. */
  public final CompletableFuture<Void> sendAsync(Object data, int to, int tag) {
    return Transfer.of("sendAsync", messages.startSend("sendAsync", data, to, tag), () -> {});
  }

  /**
   * Receives a value with tag 0, such as a {@code double} or a {@code double[]} of any length. An
   * interrupt gives {@link java.util.concurrent.CancellationException}, and takes no message.
   */
  public final <V> V receive(Class<V> type, int from) {
    return receive(type, from, 0);
  }

  /** Does as {@link #receive(Class, int)} with a tag, or {@link #ANY}. */
  public final <V> V receive(Class<V> type, int from, int tag) {
    return messages.receive("receive", Inbox.of("receive", type), from, tag).value();
  }

  /**
   * Receives a value from a rank or {@link #ANY}, within a time limit. If it throws either of its
   * checked exceptions, it has taken no message.
   */
  public final <V> Received<V> receive(Class<V> type, int from, int tag, Duration limit)
      throws InterruptedException, TimeoutException {
    return messages.receive("receive", Inbox.of("receive", type), from, tag, limit);
  }

  /** Receives a value from any rank with any tag, and tells which. */
  public final <V> Received<V> receiveAny(Class<V> type) {
    return messages.receive("receiveAny", Inbox.of("receiveAny", type), ANY, ANY);
  }

  /**
   * Starts to receive a value with tag 0. Cancelling the future succeeds until a message matches.
   */
  public final <V> CompletableFuture<V> receiveAsync(Class<V> type, int from) {
    return receiveAsync(type, from, 0);
  }

  /** Does as {@link #receiveAsync(Class, int)} with a tag. */
  public final <V> CompletableFuture<V> receiveAsync(Class<V> type, int from, int tag) {
    String call = "receiveAsync";
    return messages.receiveAsync(call, Inbox.of(call, type), from, tag, Received::value);
  }

  /** Receives into memory with tag 0, and returns how many elements came. They may be fewer. */
  public final int receiveInto(Object memory, int from) {
    return messages.receiveInto("receiveInto", memory, from, 0);
  }

  /** Does as {@link #receiveInto(Object, int)} with a tag. */
  public final int receiveInto(Object memory, int from, int tag) {
    return messages.receiveInto("receiveInto", memory, from, tag);
  }

  /** Starts a {@link #receiveInto(Object, int)}. */
  public final CompletableFuture<Integer> receiveIntoAsync(Object memory, int from) {
    return receiveIntoAsync(memory, from, 0);
  }

  /** Starts a {@link #receiveInto(Object, int, int)}. */
  public final CompletableFuture<Integer> receiveIntoAsync(Object memory, int from, int tag) {
    return messages.receiveIntoAsync("receiveIntoAsync", memory, from, tag);
  }

  /** Sends a value and receives one of its type, with tag 0. A ring of these cannot deadlock. */
  public final <V> V sendReceive(V value, int to, int from) {
    String call = "sendReceive";
    Data.elementsOfValue(call, value);
    return messages.sendReceive(
        call, value, to, Inbox.of(call, (Class<V>) value.getClass()), from, 0);
  }

  /** Does as {@link #sendReceive} into memory, and returns how many elements came. */
  public final int sendReceiveInto(Object data, int to, Object memory, int from) {
    return messages.sendReceiveInto("sendReceiveInto", data, to, memory, from, 0);
  }

  /** Waits for a message, and describes it without taking it. Rank and tag may be {@link #ANY}. */
  public final Envelope probe(int from, int tag) {
    return messages.probe("probe", from, tag, true).orElseThrow();
  }

  /** Does as {@link #probe} if a message is there, and does not wait. */
  public final Optional<Envelope> tryProbe(int from, int tag) {
    return messages.probe("tryProbe", from, tag, false);
  }

  /** Opens a channel for objects of a class. It is collective. */
  public final <T> Channel<T> channel(Class<T> type) {
    return channel(Codec.of(type), "Channel<" + type.getSimpleName() + ">");
  }

  /** Opens a channel for the objects of a codec. It is collective. */
  public final <T> Channel<T> channel(Codec<T> codec) {
    return channel(codec, "Channel");
  }

  private <T> Channel<T> channel(Codec<T> codec, String name) {
    String call = "channel";
    long[] range = {Codecs.fingerprint(codec), -(long) Codecs.fingerprint(codec)};
    memory.reduceInPlace(call, ALLREDUCE, range, Reduction.MAX, 0);
    if (range[0] != -range[1]) {
      throw Errors.of(
          call, ErrorClass.TYPE, "the ranks pass different types; pass the same on every rank");
    }
    Messages duplicate = privateMessages(call);
    nextChannelTag = Math.addExact(nextChannelTag, 1);
    return new Channel<>(duplicate, codec, nextChannelTag - 1, name + " of " + this);
  }

  // Barrier and broadcast.

  /** Waits until every rank has called it. */
  public final void barrier() {
    BlockingCollectives.barrier(handle, "barrier");
  }

  /** Starts a {@link #barrier}. */
  public final CompletableFuture<Void> barrierAsync() {
    return Transfer.of(
        "barrierAsync", Collectives.barrier(handle, "barrierAsync", IMMEDIATE), () -> {});
  }

  /** Returns the root's value on every rank. The others may pass null. */
  public final <V> V broadcast(@Nullable V value, int root) {
    return (V) arrays.broadcast("broadcast", value, checkedRoot("broadcast", root));
  }

  /** Copies the root's memory to every rank's, which must be as long. */
  public final void broadcastInPlace(Object memory, int root) {
    this.memory.broadcast("broadcastInPlace", memory, root);
  }

  /** Starts a {@link #broadcastInPlace}. */
  public final CompletableFuture<Void> broadcastInPlaceAsync(Object memory, int root) {
    return this.memory.startBroadcast("broadcastInPlaceAsync", memory, root);
  }

  /** Returns the root's object on every rank. */
  public final <T> T broadcast(@Nullable T object, Class<T> type, int root) {
    return broadcast(object, Codec.of(type), root);
  }

  /** Does as {@link #broadcast(Object, Class, int)} with a codec. */
  public final <T> T broadcast(@Nullable T object, Codec<T> codec, int root) {
    return objects.broadcast("broadcast", object, codec, checkedRoot("broadcast", root));
  }

  // Reductions.

  /** Combines all ranks' numbers, and allocates nothing. */
  public final double allReduce(double value, Reduction how) {
    oneDouble[0] = value;
    allReduceOne(oneDouble, Primitive.DOUBLE, how);
    return oneDouble[0];
  }

  /** Combines all ranks' numbers, and allocates nothing. */
  public final float allReduce(float value, Reduction how) {
    oneFloat[0] = value;
    allReduceOne(oneFloat, Primitive.FLOAT, how);
    return oneFloat[0];
  }

  /** Combines all ranks' numbers, and allocates nothing. */
  public final long allReduce(long value, Reduction how) {
    oneLong[0] = value;
    allReduceOne(oneLong, Primitive.LONG, how);
    return oneLong[0];
  }

  /** Combines all ranks' numbers, and allocates nothing. */
  public final int allReduce(int value, Reduction how) {
    oneInt[0] = value;
    allReduceOne(oneInt, Primitive.INT, how);
    return oneInt[0];
  }

  /** Combines all ranks' booleans, and allocates nothing. */
  public final boolean allReduce(boolean value, Reduction how) {
    oneBoolean[0] = value;
    allReduceOne(oneBoolean, Primitive.BOOLEAN, how);
    return oneBoolean[0];
  }

  private void allReduceOne(Object one, Primitive element, Reduction how) {
    BlockingCollectives.reduce(
        handle, "allReduce", ALLREDUCE, null, one, 1, element.datatype, how.on(element), 0);
  }

  /** Combines all ranks' values, which have one shape. Every rank gets the same bits. */
  public final <V> V allReduce(V value, Reduction how) {
    return (V) arrays.reduce("allReduce", ALLREDUCE, value, how, 0);
  }

  /** Replaces memory by the combination of all ranks'. */
  public final void allReduceInPlace(Object memory, Reduction how) {
    this.memory.allReduceInPlace("allReduceInPlace", memory, how);
  }

  /** Combines all ranks' data into memory of the same type and length. */
  public final void allReduceInto(Object data, Object result, Reduction how) {
    memory.reduceInto("allReduceInto", ALLREDUCE, data, result, how, 0);
  }

  /** Starts to combine all ranks' values. The argument may change as soon as this returns. */
  public final <V> CompletableFuture<V> allReduceAsync(V value, Reduction how) {
    return (CompletableFuture<V>) arrays.startAllReduce("allReduceAsync", value, how);
  }

  /** Starts an {@link #allReduceInPlace}. */
  public final CompletableFuture<Void> allReduceInPlaceAsync(Object memory, Reduction how) {
    String call = "allReduceInPlaceAsync";
    Data.requireTyped(call, memory);
    Object all = Data.of(call, memory);
    return Transfer.of(
        call, this.memory.startAllReduce(call, all, how), () -> Data.deliver(all, Data.count(all)));
  }

  /**
   * Combines all ranks' objects in rank order, with the same result on every rank. The operator
   * must be associative, and need not be commutative. It gets copies, which it may change.
   */
  public final <T> T allReduce(T object, Class<T> type, BinaryOperator<T> operator) {
    return allReduce(object, Codec.of(type), operator);
  }

  /** Does as {@link #allReduce(Object, Class, BinaryOperator)} with a codec. */
  public final <T> T allReduce(T object, Codec<T> codec, BinaryOperator<T> operator) {
    return objects.reduce("allReduce", object, codec, operator, ANY);
  }

  /** Combines all ranks' values at the root. The others get zero, or an empty array. */
  public final <V> V reduce(V value, Reduction how, int root) {
    return (V) arrays.reduce("reduce", REDUCE, value, how, root);
  }

  /** Replaces the root's memory by the combination of all ranks'. */
  public final void reduceInPlace(Object memory, Reduction how, int root) {
    this.memory.reduceInPlace("reduceInPlace", REDUCE, memory, how, root);
  }

  /** Combines all ranks' data into the root's memory. The others may pass null for that. */
  public final void reduceInto(Object data, @Nullable Object result, Reduction how, int root) {
    memory.reduceInto("reduceInto", REDUCE, data, result, how, root);
  }

  /**
   * Does as {@link #allReduce(Object, Class, BinaryOperator)} for the root. The others get null.
   */
  public final <T> @Nullable T reduce(
      T object, Class<T> type, BinaryOperator<T> operator, int root) {
    return reduce(object, Codec.of(type), operator, root);
  }

  /** Does as {@link #reduce(Object, Class, BinaryOperator, int)} with a codec. */
  public final <T> @Nullable T reduce(
      T object, Codec<T> codec, BinaryOperator<T> operator, int root) {
    return objects.reduce("reduce", object, codec, operator, checkedRoot("reduce", root));
  }

  /** Combines the values of ranks 0 to this one. */
  public final <V> V scan(V value, Reduction how) {
    return (V) arrays.reduce("scan", SCAN, value, how, 0);
  }

  /** Replaces memory by the combination of that of ranks 0 to this one. */
  public final void scanInPlace(Object memory, Reduction how) {
    this.memory.reduceInPlace("scanInPlace", SCAN, memory, how, 0);
  }

  /** Combines the objects of ranks 0 to this one, in order, with an associative operator. */
  public final <T> T scan(T object, Class<T> type, BinaryOperator<T> operator) {
    return scan(object, Codec.of(type), operator);
  }

  /** Does as {@link #scan(Object, Class, BinaryOperator)} with a codec. */
  public final <T> T scan(T object, Codec<T> codec, BinaryOperator<T> operator) {
    return objects.scan("scan", object, codec, operator);
  }

  /**
   * Combines the values of the ranks before this one. Rank 0 gets the identity, as 0 for a sum or
   * an average.
   */
  public final <V> V exclusiveScan(V value, Reduction how) {
    return (V) arrays.reduce("exclusiveScan", EXSCAN, value, how, 0);
  }

  /** Combines all ranks' flat arrays, and returns this rank's part, as {@link #scatter} deals. */
  public final <V> V reduceScatter(V array, Reduction how) {
    return (V) arrays.reduceScatter("reduceScatter", array, how);
  }

  /** Does as {@link #reduceScatter} into memory, for parts of one length. */
  public final void reduceScatterInto(Object data, Object part, Reduction how) {
    memory.reduceScatter("reduceScatterInto", data, part, how);
  }

  // Gathers, scatters and all-to-alls.

  /** Returns every rank's number. */
  public final double[] allGather(double value) {
    return (double[]) arrays.gatherOne("allGather", value, ANY);
  }

  /** Returns every rank's number. */
  public final float[] allGather(float value) {
    return (float[]) arrays.gatherOne("allGather", value, ANY);
  }

  /** Returns every rank's number. */
  public final long[] allGather(long value) {
    return (long[]) arrays.gatherOne("allGather", value, ANY);
  }

  /** Returns every rank's number. */
  public final int[] allGather(int value) {
    return (int[]) arrays.gatherOne("allGather", value, ANY);
  }

  /** Returns every rank's boolean. */
  public final boolean[] allGather(boolean value) {
    return (boolean[]) arrays.gatherOne("allGather", value, ANY);
  }

  /** Joins all ranks' elements, or rows, in rank order. Their numbers may differ. */
  public final <V> V allGather(V array) {
    return (V) arrays.gather("allGather", array, ANY);
  }

  /** Joins all ranks' data, of one length, in memory that is {@link #size} times as long. */
  public final void allGatherInto(Object data, Object all) {
    memory.blocks("allGatherInto", ALLGATHER, data, all, 0);
  }

  /** Returns every rank's object. */
  public final <T> List<T> allGather(@Nullable T object, Class<T> type) {
    return allGather(object, Codec.of(type));
  }

  /** Does as {@link #allGather(Object, Class)} with a codec. */
  public final <T> List<T> allGather(@Nullable T object, Codec<T> codec) {
    return objects.gather("allGather", object, codec, ANY);
  }

  /** Returns every rank's number at the root, and elsewhere an empty array. */
  public final double[] gather(double value, int root) {
    return (double[]) arrays.gatherOne("gather", value, checkedRoot("gather", root));
  }

  /** Returns every rank's number at the root, and elsewhere an empty array. */
  public final float[] gather(float value, int root) {
    return (float[]) arrays.gatherOne("gather", value, checkedRoot("gather", root));
  }

  /** Returns every rank's number at the root, and elsewhere an empty array. */
  public final long[] gather(long value, int root) {
    return (long[]) arrays.gatherOne("gather", value, checkedRoot("gather", root));
  }

  /** Returns every rank's number at the root, and elsewhere an empty array. */
  public final int[] gather(int value, int root) {
    return (int[]) arrays.gatherOne("gather", value, checkedRoot("gather", root));
  }

  /** Returns every rank's boolean at the root, and elsewhere an empty array. */
  public final boolean[] gather(boolean value, int root) {
    return (boolean[]) arrays.gatherOne("gather", value, checkedRoot("gather", root));
  }

  /** Does as {@link #allGather(Object)} for the root. The others get an empty array. */
  public final <V> V gather(V array, int root) {
    return (V) arrays.gather("gather", array, checkedRoot("gather", root));
  }

  /** Does as {@link #allGatherInto} for the root. The others may pass null for its memory. */
  public final void gatherInto(Object data, @Nullable Object all, int root) {
    memory.blocks("gatherInto", GATHER, data, all, root);
  }

  /** Returns every rank's object at the root, and elsewhere an empty list. */
  public final <T> List<T> gather(@Nullable T object, Class<T> type, int root) {
    return gather(object, Codec.of(type), root);
  }

  /** Does as {@link #gather(Object, Class, int)} with a codec. */
  public final <T> List<T> gather(@Nullable T object, Codec<T> codec, int root) {
    return objects.gather("gather", object, codec, checkedRoot("gather", root));
  }

  /**
   * Deals the root's elements, or rows, in consecutive parts, and returns this rank's. If they do
   * not divide evenly, the first ranks get one more. The other ranks may pass null.
   */
  public final <V> V scatter(@Nullable V array, int root) {
    return (V) arrays.scatter("scatter", array, null, checkedRoot("scatter", root));
  }

  /** Does as {@link #scatter(Object, int)} with the root's count for each rank. */
  public final <V> V scatter(@Nullable V array, int @Nullable [] counts, int root) {
    return (V) arrays.scatter("scatter", array, counts, checkedRoot("scatter", root));
  }

  /** Deals the root's data, in parts of one length, into each rank's memory. */
  public final void scatterInto(@Nullable Object all, Object part, int root) {
    memory.blocks("scatterInto", SCATTER, part, all, root);
  }

  /** Returns this rank's object from the root's list, which has one for each rank. */
  public final <T> T scatter(@Nullable List<? extends T> objects, Class<T> type, int root) {
    return scatter(objects, Codec.of(type), root);
  }

  /** Does as {@link #scatter(List, Class, int)} with a codec. */
  public final <T> T scatter(@Nullable List<? extends T> objects, Codec<T> codec, int root) {
    return this.objects.scatter("scatter", objects, codec, checkedRoot("scatter", root));
  }

  /**
   * Sends each rank a part, and returns the part from each rank. The parts are the rows of a
   * two-dimensional array, of any lengths, or equal blocks of a flat one.
   */
  public final <V> V allToAll(V array) {
    return (V) arrays.allToAll("allToAll", array);
  }

  /** Does as {@link #allToAll(Object)} for equal blocks, into memory of the same length. */
  public final void allToAllInto(Object data, Object result) {
    memory.allToAll("allToAllInto", data, result);
  }

  /** Sends each rank its object of a list, and returns the object from each rank. */
  public final <T> List<T> allToAll(List<? extends T> objects, Class<T> type) {
    return allToAll(objects, Codec.of(type));
  }

  /** Does as {@link #allToAll(List, Class)} with a codec. */
  public final <T> List<T> allToAll(List<? extends T> objects, Codec<T> codec) {
    return this.objects.allToAll("allToAll", objects, codec);
  }

  /**
   * Runs rank 0's tasks on whichever rank is free, rank 0 included. Every rank calls it with the
   * function, which runs on the calling thread, and the others may pass null for the tasks.
   *
   * @return on rank 0 the results in the order of the tasks, and elsewhere an empty list
   * @throws RankException on rank 0, if a task has thrown. No more tasks are then dealt
   */
  public final <T, R> List<R> map(
      @Nullable List<? extends T> tasks,
      Class<T> taskType,
      Class<R> resultType,
      TaskFunction<? super T, ? extends R> function) {
    return map(tasks, Codec.of(taskType), Codec.of(resultType), function);
  }

  /** Does as {@link #map(List, Class, Class, TaskFunction)} with codecs. */
  public final <T, R> List<R> map(
      @Nullable List<? extends T> tasks,
      Codec<T> taskCodec,
      Codec<R> resultCodec,
      TaskFunction<? super T, ? extends R> function) {
    Messages duplicate = privateMessages("map");
    if (rank != 0) {
      TaskWorker.run(duplicate, rank, taskCodec, resultCodec, function);
      return new ArrayList<>();
    }
    List<? extends T> given = tasks == null ? List.of() : tasks;
    List<R> results =
        new TaskDealer<>(duplicate, size, given, taskCodec, resultCodec).run(function);
    if (tasks == null) {
      throw Errors.argument("map", "the tasks are null; pass them on rank 0");
    }
    return results;
  }

  // New communicators.

  /** Makes a communicator of the ranks that pass the same color, 0 or more, in their order here. */
  public final Communicator split(int color) {
    return split(color, rank);
  }

  /** Does as {@link #split(int)}, and orders the ranks by their keys. */
  public final Communicator split(int color, int key) {
    requireOpen("split");
    if (color < 0) {
      throw Errors.argument("split", "the color is " + color + "; pass 0 or more");
    }
    return of(Errors.unchecked(() -> comm.split(color, key)));
  }

  /** Makes a communicator of the ranks on this host. */
  public final Communicator splitByHost() {
    requireOpen("splitByHost");
    return of(Errors.unchecked(() -> comm.splitType(Comm.TYPE_SHARED, rank, null)));
  }

  /** Makes a communicator of the same ranks, whose calls match none of this one's. */
  public Communicator duplicate() {
    requireOpen("duplicate");
    return of(Errors.unchecked(comm::dup));
  }

  /**
   * Arranges all ranks in a grid with so many along each axis. For an axis of 0, it chooses a
   * number that keeps the grid near to square: {@code grid(0, 0)} on six ranks is 3 by 2.
   */
  public final Grid grid(int... shape) {
    return grid(shape, new boolean[shape.length]);
  }

  /** Does as {@link #grid(int...)}, with every axis closed into a ring. */
  public final Grid periodicGrid(int... shape) {
    boolean[] periodic = new boolean[shape.length];
    Arrays.fill(periodic, true);
    return grid(shape, periodic);
  }

  /** Does as {@link #grid(int...)}, with some axes closed into rings. */
  public final Grid grid(int[] shape, boolean[] periodic) {
    requireOpen("grid");
    long fixed =
        Arrays.stream(shape)
            .filter(n -> n != 0)
            .asLongStream()
            .reduce(1, (a, b) -> Math.min(a * b, Integer.MAX_VALUE));
    boolean hasFree = Arrays.stream(shape).anyMatch(n -> n == 0);
    if (shape.length == 0
        || periodic.length != shape.length
        || Arrays.stream(shape).anyMatch(n -> n < 0)
        || (hasFree ? size % fixed != 0 : size != fixed)) {
      throw Errors.argument(
          "grid",
          "%s ranks do not make a grid of %s with %s flags; pass a length, or 0 for any, and a flag for each axis"
              .formatted(size, Arrays.toString(shape), periodic.length));
    }
    int[] dims = shape.clone();
    return (Grid)
        of(
            Errors.unchecked(
                () -> {
                  CartComm.createDims(size, dims);
                  return comm.createCart(dims, periodic, false);
                }));
  }

  private void requireOpen(String call) {
    try {
      handle.live();
    } catch (Failure failure) {
      throw Errors.of(call, failure);
    }
  }

  /**
   * Frees this communicator and its channels on this rank, and does not wait for the others. A
   * {@code receiveAsync} that has no message yet then fails. It does nothing for the world, or if
   * called again.
   */
  @Override
  public final void close() {
    if (!handle.isNull()
        && comm != MPI.COMM_WORLD
        && comm != MPI.COMM_SELF
        && !MpiState.isFinalized()) {
      Errors.unchecked(
          () -> {
            comm.free();
            return comm;
          });
    }
  }

  String describe() {
    return "Communicator[rank " + rank + " of " + size;
  }

  /** Tells this rank, the size, and whether it is closed. */
  @Override
  public final String toString() {
    return describe() + (handle.isNull() ? ", closed]" : "]");
  }
}
