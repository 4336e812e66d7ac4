package tutti.tests.behaviour;

import static tutti.tests.behaviour.World.WORLD;

import java.nio.Buffer;
import java.util.ArrayList;
import java.util.List;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;

/** The four send modes, each with its blocking, non-blocking and persistent calls on the world. */
enum SendMode {
  STANDARD,
  BUFFERED,
  SYNCHRONOUS,
  READY;

  private interface Blocking {
    void send(Object data, int count, Datatype type, int to, int tag) throws MPIException;
  }

  private interface Overload<B> {
    Request call(B data, int count, Datatype type, int to, int tag) throws MPIException;
  }

  /** One way to send one buffer. */
  record Call(String name, Object data, Overload<Object> overload) {
    /** Starts the send. A blocking call has finished it, and returns a null request. */
    Request start(int count, Datatype type, int to, int tag) throws MPIException {
      Request request = overload.call(data, count, type, to, tag);
      if (request instanceof Prequest persistent) {
        try {
          persistent.start();
        } catch (MPIException e) {
          persistent.free();
          throw e;
        }
      }
      return request;
    }

    void send(int count, Datatype type, int to, int tag) throws MPIException {
      Request request = start(count, type, to, tag);
      request.waitFor();
      if (request instanceof Prequest) {
        request.free();
      }
    }
  }

  /** Returns every call of this mode that takes the data, the blocking one first. */
  List<Call> calls(Object data) {
    List<Call> calls = new ArrayList<>();
    switch (this) {
      case STANDARD -> {
        calls.add(blocking("send", data, WORLD::send));
        calls.addAll(overloads("iSend", data, WORLD::iSend, WORLD::iSend));
        calls.addAll(overloads("sendInit", data, WORLD::sendInit, WORLD::sendInit));
      }
      case BUFFERED -> {
        calls.add(blocking("bSend", data, WORLD::bSend));
        calls.addAll(overloads("ibSend", data, WORLD::ibSend, WORLD::ibSend));
        calls.addAll(overloads("bSendInit", data, WORLD::bSendInit, WORLD::bSendInit));
      }
      case SYNCHRONOUS -> {
        calls.add(blocking("sSend", data, WORLD::sSend));
        calls.addAll(overloads("isSend", data, WORLD::isSend, WORLD::isSend));
        calls.addAll(overloads("sSendInit", data, WORLD::sSendInit, WORLD::sSendInit));
      }
      case READY -> {
        calls.add(blocking("rSend", data, WORLD::rSend));
        calls.addAll(overloads("irSend", data, WORLD::irSend, WORLD::irSend));
        calls.addAll(overloads("rSendInit", data, WORLD::rSendInit, WORLD::rSendInit));
      }
    }
    return calls;
  }

  /** Returns the calls that give a request. */
  List<Call> nonBlockingCalls(Object data) {
    return calls(data).stream().skip(1).toList();
  }

  private static Call blocking(String name, Object data, Blocking call) {
    return new Call(
        name,
        data,
        (from, count, type, to, tag) -> {
          call.send(from, count, type, to, tag);
          return MPI.REQUEST_NULL;
        });
  }

  private static List<Call> overloads(
      String name, Object data, Overload<Object> onObject, Overload<Buffer> onBuffer) {
    Call general = new Call(name, data, onObject);
    Overload<Object> narrowed =
        (from, count, type, to, tag) -> onBuffer.call((Buffer) from, count, type, to, tag);
    return data instanceof Buffer
        ? List.of(general, new Call(name, data, narrowed))
        : List.of(general);
  }
}
