package tutti.internal.calls;

import static tutti.internal.calls.Form.BLOCKING;
import static tutti.internal.calls.Form.IMMEDIATE;
import static tutti.internal.pml.LocalTransport.DECLINED;
import static tutti.internal.progress.IdleStrategy.BLOCK;
import static tutti.internal.progress.IdleStrategy.POLL;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.calls.PointToPoint.Mode;
import tutti.internal.comm.FastMessages;
import tutti.internal.comm.MessageDriver;
import tutti.internal.jni.ThreadStack;
import tutti.internal.memory.ArenaHold;
import tutti.internal.memory.ArrayOffset;
import tutti.internal.memory.Memory;
import tutti.internal.operation.Operation;
import tutti.internal.pml.CommEndpoint;
import tutti.internal.pml.LocalTransport;

/**
 * The fast path of the common point-to-point calls: one native call, for right arguments of a
 * predefined type on an array or a direct buffer, among ranks of one host. Every other call goes to
 * {@link PointToPoint}, so only that reports a bad argument, except for a closed arena.
 *
 * <p>A rank that is bound to one core waits while the JIT compiler works. So the main methods are
 * long on purpose: above 325 bytes of code, HotSpot compiles a method once, and not again inside
 * each of the program's loops.
 */
public final class FastPointToPoint {
  private FastPointToPoint() {}

  /**
   * Makes a standard send or a receive, blocking or not.
   *
   * @return a {@link RequestHandle} unless it blocks, and then a receive's {@link
   *     CommHandle#received status}
   */
  public static <X extends Exception> Object transfer(
      CommHandle<X> comm,
      String call,
      boolean sends,
      boolean blocks,
      @Nullable Object buf,
      int count,
      TypeHandle type,
      int peer,
      int tag)
      throws X {
    FastMessages on = comm.fastMessages;
    if (on != null && on.progress.tryEnter()) {
      ArenaHold hold = null;
      try {
        long bytes = type.bytesOf(buf, count);
        long at = buf instanceof ArrayOffset part ? part.bytes : 0;
        Object memory = buf instanceof ArrayOffset part ? part.array : buf;
        int kind = Memory.typeOf(memory, at + bytes, !sends);
        if (kind == Memory.DIRECT) {
          hold = ArenaHold.take("buf", buf);
        }
        // What may fail comes before the start.
        RequestHandle<X> request =
            blocks ? null : new RequestHandle<>(comm, peer == MessageDriver.PROC_NULL);
        DeferredTransfers deferred =
            !blocks && hold == null && on.progress.mayDefer()
                ? DeferredTransfers.withSpace(on.progress)
                : null;
        int mode = blocks && on.progress.blockingMode() == BLOCK ? BLOCK : POLL;
        long result;
        if (kind == Memory.UNKNOWN || bytes < 0 || on.freed || !isAddress(on, sends, peer, tag)) {
          result = DECLINED;
        } else if (peer == MessageDriver.PROC_NULL) {
          result = 0;
        } else if (sends) {
          result =
              on.transport.startSend(
                  on.processes[peer + 1],
                  envelopeTo(on, peer, tag, type),
                  memory,
                  kind,
                  at,
                  bytes,
                  mode);
        } else {
          result =
              on.transport.startReceive(
                  on.processes[peer + 1],
                  envelopeFrom(on, peer, tag),
                  CommEndpoint.mask(peer, tag),
                  memory,
                  kind,
                  at,
                  bytes,
                  mode);
        }
        if (result >= 0) {
          return request != null
              ? request
              : sends ? CallStatus.UNWANTED : statusOf(comm, on, result, peer);
        } else if (result != DECLINED) {
          if (request == null) {
            return finish(comm, on.adopt(call, sends, result, memory, bytes, peer, tag));
          } else if (deferred == null) {
            request.follow(on.adopt(call, sends, result, memory, bytes, peer, tag));
          } else {
            on.transport.keep(~result, memory, bytes);
            deferred.add(request, on, call, sends, ~result, bytes, peer, tag);
          }
          return request;
        }
      } catch (Failure failure) {
        throw comm.raise(call, failure);
      } finally {
        try {
          if (hold != null) {
            ArenaHold.release(hold);
          }
          on.progress.leaveFastPath();
        } catch (StackOverflowError e) {
          on.progress.lock.abandoned = true;
        }
      }
    }
    if (sends) {
      return PointToPoint.send(
          comm, call, blocks ? BLOCKING : IMMEDIATE, Mode.STANDARD, buf, count, type, peer, tag);
    }
    return blocks
        ? PointToPoint.receive(comm, buf, count, type, peer, tag)
        : PointToPoint.post(comm, call, IMMEDIATE, buf, count, type, peer, tag);
  }

  public static <X extends Exception> CallStatus exchange(
      CommHandle<X> comm,
      String call,
      @Nullable Object sendbuf,
      int sendcount,
      TypeHandle sendtype,
      int dest,
      int sendtag,
      @Nullable Object recvbuf,
      int recvcount,
      TypeHandle recvtype,
      int source,
      int recvtag)
      throws X {
    FastMessages on = comm.fastMessages;
    if (on != null && on.progress.tryEnter()) {
      ArenaHold sendHold = null;
      ArenaHold hold = null;
      try {
        long bytes = sendtype.bytesOf(sendbuf, sendcount);
        long capacity = recvtype.bytesOf(recvbuf, recvcount);
        long fromAt = sendbuf instanceof ArrayOffset part ? part.bytes : 0;
        long toAt = recvbuf instanceof ArrayOffset part ? part.bytes : 0;
        Object from = sendbuf instanceof ArrayOffset part ? part.array : sendbuf;
        Object to = recvbuf instanceof ArrayOffset part ? part.array : recvbuf;
        int sendKind = Memory.typeOf(from, fromAt + bytes, false);
        int kind = Memory.typeOf(to, toAt + capacity, true);
        if (sendKind == Memory.DIRECT || kind == Memory.DIRECT) {
          sendHold = ArenaHold.take("sendbuf", sendbuf);
          hold = ArenaHold.take("recvbuf", recvbuf);
        }
        boolean mayOverlap =
            (from == to && fromAt < toAt + capacity && toAt < fromAt + bytes)
                || (kind == Memory.DIRECT && sendKind == kind);
        long sent;
        if (sendKind == Memory.UNKNOWN
            || kind == Memory.UNKNOWN
            || (bytes | capacity) < 0
            || on.freed
            || !isAddress(on, true, dest, sendtag)
            || !isAddress(on, false, source, recvtag)) {
          sent = DECLINED;
        } else if (dest == MessageDriver.PROC_NULL) {
          sent = 0;
        } else {
          sent =
              on.transport.startSend(
                  on.processes[dest + 1],
                  envelopeTo(on, dest, sendtag, sendtype),
                  from,
                  sendKind,
                  fromAt,
                  bytes,
                  mayOverlap ? LocalTransport.AT_ONCE : POLL);
        }
        if (sent != DECLINED) {
          Operation send =
              sent >= 0 ? null : on.adopt(call, true, sent, from, bytes, dest, sendtag);
          long received =
              source == MessageDriver.PROC_NULL
                  ? 0
                  : on.transport.startReceive(
                      on.processes[source + 1],
                      envelopeFrom(on, source, recvtag),
                      CommEndpoint.mask(source, recvtag),
                      to,
                      kind,
                      toAt,
                      capacity,
                      on.progress.blockingMode() == BLOCK ? BLOCK : POLL);
          return send == null && received >= 0
              ? statusOf(comm, on, received, source)
              : finishExchange(comm, on, call, send, received, to, capacity, source, recvtag);
        }
      } catch (Failure failure) {
        throw comm.raise(call, failure);
      } finally {
        try {
          if (sendHold != null || hold != null) {
            ArenaHold.release(sendHold);
            ArenaHold.release(hold);
          }
          on.progress.leaveFastPath();
        } catch (StackOverflowError e) {
          on.progress.lock.abandoned = true;
        }
      }
    }
    return PointToPoint.exchange(
        comm, call, sendbuf, sendcount, sendtype, dest, sendtag, recvbuf, recvcount, recvtype,
        source, recvtag);
  }

  /** Makes a standard send on an array if it needs no waiting, and returns whether it has. */
  public static boolean sendAtOnce(
      CommHandle<?> comm, @Nullable Object buf, int count, TypeHandle type, int dest, int tag) {
    FastMessages on = comm.fastMessages;
    if (on == null || !on.progress.tryEnter()) {
      return false;
    }
    try {
      long bytes = type.bytesOf(buf, count);
      long at = buf instanceof ArrayOffset part ? part.bytes : 0;
      Object memory = buf instanceof ArrayOffset part ? part.array : buf;
      int kind = Memory.typeOf(memory, at + bytes, false);
      return kind != Memory.UNKNOWN
          && kind != Memory.DIRECT
          && bytes >= 0
          && !on.freed
          && dest >= 0
          && isAddress(on, true, dest, tag)
          && on.transport.startSend(
                  on.processes[dest + 1],
                  envelopeTo(on, dest, tag, type),
                  memory,
                  kind,
                  at,
                  bytes,
                  LocalTransport.AT_ONCE)
              != DECLINED;
    } finally {
      try {
        on.progress.leaveFastPath();
      } catch (StackOverflowError e) {
        on.progress.lock.abandoned = true;
      }
    }
  }

  /**
   * Does {@link LocalTransport#redirect} for a receive that {@link #transfer} has started. Returns
   * {@link Long#MAX_VALUE} if the whole message goes to the first array.
   */
  public static long redirect(CommHandle<?> comm, RequestHandle<?> receive, Object array, long at) {
    FastMessages on = comm.fastMessages;
    if (on == null || !on.progress.tryEnter()) {
      return Long.MAX_VALUE;
    }
    try {
      DeferredTransfers.adoptAll();
      Operation running = receive.adopted();
      return running == null
          ? Long.MAX_VALUE
          : on.transport.redirect(running.message().postedReceive(), array, at);
    } finally {
      try {
        on.progress.leaveFastPath();
      } catch (StackOverflowError e) {
        on.progress.lock.abandoned = true;
      }
    }
  }

  /** Waits for the rest of an exchange, given what the start of its receive has returned. */
  private static CallStatus finishExchange(
      CommHandle<?> comm,
      FastMessages on,
      String call,
      @Nullable Operation send,
      long received,
      @Nullable Object recvbuf,
      long capacity,
      int source,
      int tag) {
    Operation receive = null;
    try {
      if (received == DECLINED) {
        ThreadStack.requireSpace();
        throw new Failure(ErrorClass.NO_MEM, "no memory is left for a receive; free some");
      }
      CallStatus status;
      if (received >= 0) {
        status = statusOf(comm, on, received, source);
      } else {
        receive = on.adopt(call, false, received, recvbuf, capacity, source, tag);
        receive.await();
        status = comm.statusOf(receive);
      }
      if (send != null) {
        send.await();
        send.throwFailure();
      }
      if (receive != null) {
        receive.throwFailure();
      }
      return status;
    } finally {
      // A wait that threw may have met Finalize, after which nothing may poll.
      if (send != null) {
        send.dispose();
      }
      if (receive != null) {
        receive.dispose();
      }
    }
  }

  public static <X extends Exception> CallStatus probe(CommHandle<X> comm, int source, int tag)
      throws X {
    FastMessages on = comm.fastMessages;
    if (on != null && on.progress.tryEnter()) {
      try {
        if (!on.freed
            && source != MessageDriver.PROC_NULL
            && isAddress(on, false, source, tag)
            && on.progress.blockingMode() == BLOCK) {
          long summary =
              on.transport.awaitMessage(
                  on.processes[source + 1],
                  envelopeFrom(on, source, tag),
                  CommEndpoint.mask(source, tag));
          if (summary >= 0) {
            return statusOf(comm, on, summary, source);
          }
        }
      } finally {
        try {
          on.progress.leaveFastPath();
        } catch (StackOverflowError e) {
          on.progress.lock.abandoned = true;
        }
      }
    }
    return Objects.requireNonNull(PointToPoint.probe(comm, "probe", source, tag, true, null));
  }

  /**
   * Waits briefly for a message, and receives it into memory that the target then chooses. Returns
   * null, having taken no message, if the general path must serve.
   */
  static <X extends Exception> @Nullable CallStatus tryProbedReceive(
      CommHandle<X> comm,
      ProbedReceives<X> probed,
      String call,
      int source,
      int tag,
      ProbedReceives.Target target)
      throws X {
    FastMessages on = comm.fastMessages;
    if (on == null || !on.progress.tryEnter()) {
      return null;
    }
    try {
      if (on.freed
          || probed.hasQueued()
          || source == MessageDriver.PROC_NULL
          || !isAddress(on, false, source, tag)
          || on.progress.blockingMode() != BLOCK) {
        return null;
      }
      long summary =
          on.transport.awaitMessage(
              on.processes[source + 1],
              envelopeFrom(on, source, tag),
              CommEndpoint.mask(source, tag));
      if (summary < 0) {
        return null;
      }
      long bytes = on.transport.sizeOf(summary);
      int from = CommEndpoint.sourceOf(summary);
      int itsTag = CommEndpoint.tagOf(summary);
      Object buf = target.memoryFor(bytes, true);
      long at = buf instanceof ArrayOffset part ? part.bytes : 0;
      Object memory = buf instanceof ArrayOffset part ? part.array : buf;
      int kind = Memory.typeOf(memory, at + bytes, true);
      boolean fits = bytes <= target.type().bytesOf(buf, target.count());
      // Only the program's own memory is left to the general path. That suits any later message.
      if (!fits || kind == Memory.UNKNOWN || kind == Memory.DIRECT) {
        return null;
      }
      long received =
          on.transport.startReceive(
              on.processes[from + 1],
              envelopeFrom(on, from, itsTag),
              CommEndpoint.mask(from, itsTag),
              memory,
              kind,
              at,
              bytes,
              BLOCK);
      CallStatus status =
          finishExchange(comm, on, call, null, received, memory, bytes, from, itsTag);
      return new CallStatus(from, itsTag, status.bytes);
    } catch (Failure failure) {
      throw comm.raise(call, failure);
    } finally {
      try {
        on.progress.leaveFastPath();
      } catch (StackOverflowError e) {
        on.progress.lock.abandoned = true;
      }
    }
  }

  private static boolean isAddress(FastMessages on, boolean sends, int peer, int tag) {
    // One test of sign for all bounds, since each branch costs the JIT compiler time.
    int bounds = (on.size - 1 - peer) | (peer - MessageDriver.PROC_NULL);
    return sends
        ? (bounds | tag) >= 0 && peer != CommEndpoint.ANY
        : (bounds | ((long) tag - CommEndpoint.ANY)) >= 0;
  }

  private static long envelopeTo(FastMessages on, int dest, int tag, TypeHandle type) {
    return on.envelopes[dest]
        | (long) tag << CommEndpoint.TAG_SHIFT
        | CommEndpoint.typeBits(type.code);
  }

  private static long envelopeFrom(FastMessages on, int source, int tag) {
    return ((long) tag << CommEndpoint.TAG_SHIFT & CommEndpoint.TAG_BITS)
        | ((long) source << CommEndpoint.RANK_SHIFT & CommEndpoint.RANK_BITS)
        | on.context;
  }

  private static CallStatus statusOf(
      CommHandle<?> comm, FastMessages on, long summary, int source) {
    return source == MessageDriver.PROC_NULL
        ? comm.received(source, CommEndpoint.ANY, 0)
        : comm.received(
            CommEndpoint.sourceOf(summary),
            CommEndpoint.tagOf(summary),
            on.transport.sizeOf(summary));
  }

  private static CallStatus finish(CommHandle<?> comm, Operation adopted) {
    try {
      adopted.await();
      adopted.throwFailure();
      return comm.statusOf(adopted);
    } finally {
      adopted.dispose();
    }
  }
}
