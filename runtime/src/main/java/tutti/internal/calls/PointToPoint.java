package tutti.internal.calls;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.comm.Communicator;
import tutti.internal.comm.MessageDriver;
import tutti.internal.operand.Operand;
import tutti.internal.operation.Driver;
import tutti.internal.operation.Observers;
import tutti.internal.operation.Operation;
import tutti.internal.pml.CommEndpoint;
import tutti.internal.pml.Completion;
import tutti.internal.progress.Progress;

/** Checks the arguments of sends, receives and probes, in any form, and binds them. */
public final class PointToPoint {
  /** When a send completes. A ready send is a standard one. */
  public enum Mode {
    STANDARD,
    BUFFERED,
    SYNCHRONOUS
  }

  /** Whether a probe would find a message. */
  private record Arrival(CommEndpoint channel, int source, int tag) implements BooleanSupplier {
    @Override
    public boolean getAsBoolean() {
      return MessageDriver.probe(channel, source, tag, false) != null;
    }
  }

  private PointToPoint() {}

  public static <X extends Exception> RequestHandle<X> send(
      CommHandle<X> comm,
      String call,
      Form form,
      Mode mode,
      @Nullable Object buf,
      int count,
      TypeHandle type,
      int dest,
      int tag)
      throws X {
    try (Operation operation = MpiState.begin(call)) {
      Driver driver =
          mode == Mode.STANDARD
              ? MessageDriver.SEND
              : mode == Mode.BUFFERED
                  ? MpiState.runtime().bufferedSends()
                  : MessageDriver.SYNCHRONOUS_SEND;
      bindSend(operation, comm.live(), driver, "buf", buf, count, type, dest, tag);
      if (mode != Mode.BUFFERED) {
        operation.input().stream();
      }
      return comm.submit(operation, form);
    } catch (Failure failure) {
      throw comm.raise(call, failure);
    }
  }

  public static <X extends Exception> CallStatus receive(
      CommHandle<X> comm, @Nullable Object buf, int count, TypeHandle type, int source, int tag)
      throws X {
    try (Operation operation = MpiState.begin("recv")) {
      bindReceive(operation, comm.live(), "buf", buf, count, type, source, tag);
      operation.run();
      return comm.statusOf(operation);
    } catch (Failure failure) {
      throw comm.raise("recv", failure);
    }
  }

  public static <X extends Exception> RequestHandle<X> post(
      CommHandle<X> comm,
      String call,
      Form form,
      @Nullable Object buf,
      int count,
      TypeHandle type,
      int source,
      int tag)
      throws X {
    try (Operation operation = MpiState.begin(call)) {
      bindReceive(operation, comm.live(), "buf", buf, count, type, source, tag);
      return comm.submit(operation, form);
    } catch (Failure failure) {
      throw comm.raise(call, failure);
    }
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
    try (Operation receive = MpiState.begin(call)) {
      Operation send = receive.pool().take();
      send.observation().setCall(call);
      try {
        bindSend(
            send,
            comm.live(),
            MessageDriver.SEND,
            "sendbuf",
            sendbuf,
            sendcount,
            sendtype,
            dest,
            sendtag);
        bindReceive(receive, comm.live(), "recvbuf", recvbuf, recvcount, recvtype, source, recvtag);
        send.input().pipeline();
        // A receive with gaps is unpacked while the send may still be reading.
        boolean unpacks =
            source != MessageDriver.PROC_NULL && !recvtype.committed().isContiguous(recvcount);
        if (unpacks || send.input().overlaps(receive.output())) {
          send.input().stage();
        }
        receive.observation().operandsBound(null);
        send.start();
        send.throwFailure();
        receive.start();
        receive.await();
        send.await();
        send.throwFailure();
        receive.throwFailure();
        return comm.statusOf(receive);
      } finally {
        send.dispose();
      }
    } catch (Failure failure) {
      throw comm.raise(call, failure);
    }
  }

  /** Probes, and if {@code matched} is given takes the message out of matching for it. */
  public static <X extends Exception> @Nullable CallStatus probe(
      CommHandle<X> comm,
      String call,
      int source,
      int tag,
      boolean wait,
      @Nullable MessageHandle<X> matched)
      throws X {
    try (Operation scope = MpiState.begin(call)) {
      Progress progress = scope.pool().progress();
      Communicator communicator = comm.live();
      checkPeer(communicator, source, true);
      checkTag(tag, true);
      if (matched != null) {
        matched.requireEmpty();
      }
      if (source == MessageDriver.PROC_NULL) {
        if (matched != null) {
          matched.hold(comm, communicator, MessageHandle.NO_PROC);
        }
        return CallStatus.ofProcNull();
      }
      CommEndpoint channel = communicator.peers();
      Completion found = MessageDriver.probe(channel, source, tag, matched != null);
      Arrival arrival = wait && found == null ? new Arrival(channel, source, tag) : null;
      for (long idle = 0; found == null; ) {
        if (arrival != null) {
          idle = progress.waiting.advanceUntil(arrival, communicator, source, tag, idle);
        } else {
          progress.waiting.testFor(communicator, source, tag);
        }
        found = MessageDriver.probe(channel, source, tag, matched != null);
        if (found == null && !wait) {
          return null;
        }
      }
      if (matched != null) {
        matched.hold(comm, communicator, found.message);
      }
      Observers observers = scope.pool().observers();
      if (observers != null) {
        observers.messageProbed(communicator, found, matched != null);
      }
      CallStatus status =
          new CallStatus(
              CommEndpoint.sourceOf(found.tag), CommEndpoint.tagOf(found.tag), found.bytes);
      status.typeCode = CommEndpoint.typeCodeOf(found.tag);
      return status;
    } catch (Failure failure) {
      throw comm.raise(call, failure);
    }
  }

  static void bindSend(
      Operation operation,
      Communicator communicator,
      Driver driver,
      String name,
      @Nullable Object buf,
      int count,
      TypeHandle type,
      int dest,
      int tag) {
    checkPeer(communicator, dest, false);
    checkTag(tag, false);
    BufferArguments.bind(operation.input(), name, buf, Operand.READ, moved(dest, count), 1, type);
    route(operation, communicator, driver, dest, tag);
    operation.message().typeCode = type.code;
  }

  static void bindReceive(
      Operation operation,
      Communicator communicator,
      String name,
      @Nullable Object buf,
      int count,
      TypeHandle type,
      int source,
      int tag) {
    checkPeer(communicator, source, true);
    checkTag(tag, true);
    bindCapacity(operation, name, buf, moved(source, count), type);
    route(operation, communicator, MessageDriver.RECEIVE, source, tag);
  }

  static void bindCapacity(
      Operation operation, String name, @Nullable Object buf, int count, TypeHandle type) {
    operation.output().bindCapacity(name, buf, count, type.committed(), type.label());
    operation.output().stream();
  }

  /** At the edge of a grid, programs pass PROC_NULL with a buffer that has no room for a halo. */
  private static int moved(int peer, int count) {
    return peer == MessageDriver.PROC_NULL ? Math.min(count, 0) : count;
  }

  private static void route(
      Operation operation, Communicator communicator, Driver driver, int peer, int tag) {
    operation.route(
        communicator,
        communicator.peers(),
        peer == MessageDriver.PROC_NULL ? MessageDriver.NO_PEER : driver);
    operation.address(peer, tag);
  }

  static void checkPeer(Communicator communicator, int peer, boolean receives) {
    int size = communicator.peers().size();
    if ((peer < 0 || peer >= size)
        && peer != MessageDriver.PROC_NULL
        && !(receives && peer == CommEndpoint.ANY)) {
      String problem =
          receives
              ? "the source is %s; pass a %s from 0 to %s, MPI.ANY_SOURCE or MPI.PROC_NULL"
              : "the destination is %s; pass a %s from 0 to %s or MPI.PROC_NULL";
      String rank = communicator.isInter() ? "remote rank" : "rank";
      throw new Failure(ErrorClass.RANK, problem.formatted(peer, rank, size - 1));
    }
  }

  /** Fails unless a send, or a receive, may have this tag. */
  public static void checkTag(int tag, boolean receives) {
    if (tag < 0 && !(receives && tag == CommEndpoint.ANY)) {
      throw new Failure(
          ErrorClass.TAG,
          "the tag is " + tag + "; pass 0 or more" + (receives ? ", or MPI.ANY_TAG" : ""));
    }
  }
}
