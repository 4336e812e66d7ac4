package mpi;

import org.jspecify.annotations.Nullable;
import tutti.internal.Failure;
import tutti.internal.memory.Memory;
import tutti.internal.op.Operation;
import tutti.internal.pml.Channel;
import tutti.internal.runtime.FastMessages;

/**
 * Tries the common point-to-point calls on {@link FastMessages}. A method that returns false or
 * null has done nothing, and its caller goes on to {@link PointToPoint}.
 */
final class FastPointToPoint {
  private FastPointToPoint() {}

  static boolean send(
      Comm comm, @Nullable Object buf, int count, @Nullable Datatype type, int dest, int tag) {
    FastMessages messages = comm.fastMessages();
    if (messages == null || type == null || !messages.enter()) {
      return false;
    }
    try {
      return messages.send(buf, type.plainBytes(count), dest, tag);
    } finally {
      messages.leave();
    }
  }

  static @Nullable Status receive(
      Comm comm, @Nullable Object buf, int count, @Nullable Datatype type, int source, int tag)
      throws MPIException {
    FastMessages messages = comm.fastMessages();
    if (messages == null || type == null || buf == null || !messages.enter()) {
      return null;
    }
    try {
      long room = type.plainBytes(count);
      int kind = messages.checkReceive(buf, room, source, tag);
      return kind == Memory.UNKNOWN ? null : await(messages, "recv", buf, kind, room, source, tag);
    } catch (Failure failure) {
      throw comm.raise("recv", failure);
    } finally {
      messages.leave();
    }
  }

  /** Goes on to the general path by itself. */
  static Status exchange(
      Comm comm,
      String call,
      @Nullable Object sendbuf,
      int sendcount,
      Datatype sendtype,
      int dest,
      int sendtag,
      @Nullable Object recvbuf,
      int recvcount,
      Datatype recvtype,
      int source,
      int recvtag)
      throws MPIException {
    FastMessages messages = comm.fastMessages();
    if (messages != null
        && sendtype != null
        && recvtype != null
        && recvbuf != null
        && messages.enter()) {
      try {
        long room = recvtype.plainBytes(recvcount);
        int kind = messages.checkReceive(recvbuf, room, source, recvtag);
        // The send is over before the receive begins, so their buffers may overlap.
        if (kind != Memory.UNKNOWN
            && messages.send(sendbuf, sendtype.plainBytes(sendcount), dest, sendtag)) {
          return await(messages, call, recvbuf, kind, room, source, recvtag);
        }
      } catch (Failure failure) {
        throw comm.raise(call, failure);
      } finally {
        messages.leave();
      }
    }
    return PointToPoint.exchange(
        comm, call, sendbuf, sendcount, sendtype, dest, sendtag, recvbuf, recvcount, recvtype,
        source, recvtag);
  }

  private static Status await(
      FastMessages messages, String call, Object buf, int kind, long room, int source, int tag) {
    if (source == MPI.PROC_NULL) {
      return Status.fromNobody();
    }
    long result = messages.receive(buf, kind, room, source, tag, true);
    if (result < 0) {
      return finish(messages.adopt(call, result, room, source, tag));
    }
    return (source | tag) >= 0 ? new Status(source, tag, result) : matched(messages, result);
  }

  private static Status finish(Operation receive) {
    try {
      receive.await();
      receive.throwFailure();
      return Status.of(receive);
    } finally {
      receive.dispose();
    }
  }

  private static Status matched(FastMessages messages, long bytes) {
    long envelope = messages.matchedTag();
    return new Status(Channel.sourceOf(envelope), Channel.tagOf(envelope), bytes);
  }

  static @Nullable Request post(
      Comm comm, @Nullable Object buf, int count, @Nullable Datatype type, int source, int tag)
      throws MPIException {
    FastMessages messages = comm.fastMessages();
    if (messages == null || type == null || buf == null || !messages.enter()) {
      return null;
    }
    try {
      long room = type.plainBytes(count);
      int kind = messages.checkReceive(buf, room, source, tag);
      if (kind == Memory.UNKNOWN) {
        return null;
      }
      if (source == MPI.PROC_NULL) {
        return new Request(comm, "iRecv", null, true);
      }
      long unfinished = messages.receive(buf, kind, room, source, tag, false);
      return new Request(
          comm, "iRecv", messages.adopt("iRecv", unfinished, room, source, tag), false);
    } catch (Failure failure) {
      throw comm.raise("iRecv", failure);
    } finally {
      messages.leave();
    }
  }

  static @Nullable Status probe(Comm comm, int source, int tag) {
    FastMessages messages = comm.fastMessages();
    if (messages == null || !messages.enter()) {
      return null;
    }
    try {
      long bytes = messages.probe(source, tag);
      return bytes < 0 ? null : matched(messages, bytes);
    } finally {
      messages.leave();
    }
  }
}
