package tutti.tests.transport;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Status;

/** A program of one rank that prints what comes of the calls that have a fast path. */
final class CommonCalls {
  private static final Intracomm WORLD = MPI.COMM_WORLD;

  private interface Action<T> {
    Object on(T target) throws Exception;
  }

  private interface Command {
    void on(Request request) throws Exception;
  }

  private record Arguments(
      String name, Intracomm comm, Object buffer, int count, Datatype type, int peer, int tag) {
    Arguments(String name, Object buffer, int count, Datatype type) {
      this(name, WORLD, buffer, count, type, 0, 1);
    }

    Arguments(String name, int peer, int tag) {
      this(name, WORLD, new int[2], 2, MPI.INT, peer, tag);
    }
  }

  private CommonCalls() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    WORLD.setErrhandler(MPI.ERRORS_RETURN);
    MPI.COMM_SELF.setErrhandler(MPI.ERRORS_RETURN);
    requests("iSend", () -> WORLD.iSend(new int[2], 2, MPI.INT, 0, 1));
    requests(
        "large iSend",
        () -> {
          int[] message = new int[100_000];
          Request send = WORLD.iSend(message, message.length, MPI.INT, 0, 1);
          WORLD.recv(message.clone(), message.length, MPI.INT, 0, 1);
          settle();
          return send;
        });
    requests("iSend to nobody", () -> WORLD.iSend(new int[2], 2, MPI.INT, MPI.PROC_NULL, 1));
    requests("iRecv from nobody", () -> WORLD.iRecv(new int[2], 2, MPI.INT, MPI.PROC_NULL, 1));
    for (int room : new int[] {3, 1}) {
      requests("early iRecv of " + room, () -> matchedReceive(room, true));
      requests("late iRecv of " + room, () -> matchedReceive(room, false));
    }
    requests(
        "cancelled iRecv",
        () -> {
          Request receive = WORLD.iRecv(new int[2], 2, MPI.INT, 0, 1);
          receive.cancel();
          settle();
          return receive;
        });
    unmatchedReceive();
    for (Arguments arguments : arguments()) {
      calls(arguments);
    }
    MPI.Finalize();
    print("send after Finalize", () -> send(new Arguments("", 0, 1)));
    print("recv after Finalize", () -> WORLD.recv(new int[1], 1, MPI.INT, 0, 1));
    print("probe after Finalize", () -> WORLD.probe(0, 1));
  }

  private static Request matchedReceive(int room, boolean early) throws MPIException {
    Request receive =
        early ? WORLD.iRecv(new int[3], room, MPI.INT, MPI.ANY_SOURCE, MPI.ANY_TAG) : null;
    WORLD.send(new int[2], 2, MPI.INT, 0, 1);
    settle();
    receive = early ? receive : WORLD.iRecv(new int[3], room, MPI.INT, 0, 1);
    settle();
    return receive;
  }

  /** Lets whatever can complete do so. */
  private static void settle() throws MPIException {
    for (int i = 0; i < 10; i++) {
      WORLD.iProbe(0, 99);
    }
  }

  /** Gives a new request to each call twice. */
  private static void requests(String origin, Callable<Request> start) throws Exception {
    Map<String, Action<Request>> calls = new LinkedHashMap<>();
    calls.put("isNull", Request::isNull);
    calls.put("test", Request::test);
    calls.put("testStatus", Request::testStatus);
    calls.put("getStatus", Request::getStatus);
    calls.put("waitStatus", Request::waitStatus);
    calls.put("waitFor", returning(Request::waitFor));
    calls.put("free", returning(Request::free));
    calls.put("cancel", returning(Request::cancel));
    calls.put("waitAny", it -> Request.waitAny(amongNulls(it)));
    calls.put("waitAnyStatus", it -> Request.waitAnyStatus(amongNulls(it)));
    calls.put("testAnyStatus", it -> Request.testAnyStatus(amongNulls(it)));
    calls.put("waitSome", it -> Request.waitSome(amongNulls(it)));
    calls.put("testSomeStatus", it -> Request.testSomeStatus(amongNulls(it)));
    calls.put("waitAllStatus", it -> Request.waitAllStatus(amongNulls(it)));
    calls.put("testAll", it -> Request.testAll(amongNulls(it)));
    for (Map.Entry<String, Action<Request>> call : calls.entrySet()) {
      Request request = start.call();
      for (String time : List.of("", " again")) {
        String label = origin + ", " + call.getKey() + time;
        print(label, () -> call.getValue().on(request));
        print(label + ", then isNull", request::isNull);
      }
      print(origin + ", " + call.getKey() + ", then waitStatus", request::waitStatus);
      drain();
    }
  }

  private static Action<Request> returning(Command command) {
    return request -> {
      command.on(request);
      return "returned";
    };
  }

  private static Request[] amongNulls(Request request) {
    return new Request[] {MPI.REQUEST_NULL, request, MPI.REQUEST_NULL};
  }

  private static void unmatchedReceive() throws MPIException {
    int[] buffer = new int[1];
    Request receive = WORLD.iRecv(buffer, 1, MPI.INT, 0, 1);
    print("unmatched, test", receive::test);
    print("unmatched, getStatus", receive::getStatus);
    print("unmatched, testAny", () -> Request.testAny(amongNulls(receive)));
    print("unmatched, testSome", () -> Request.testSome(amongNulls(receive)));
    receive.free();
    print("unmatched, free, then isNull", receive::isNull);
    WORLD.send(new int[] {7}, 1, MPI.INT, 0, 1);
    settle();
    print("unmatched, free, then its buffer", () -> buffer);
  }

  private static List<Arguments> arguments() throws MPIException {
    Intracomm freedComm = WORLD.dup();
    freedComm.free();
    Datatype freed = committed(Datatype.createContiguous(2, MPI.INT));
    freed.free();
    Datatype huge =
        committed(Datatype.createContiguous(1 << 30, Datatype.createContiguous(4, MPI.INT)));
    Datatype shifted = committed(Datatype.createIndexed(new int[] {2}, new int[] {1}, MPI.INT));
    return List.of(
        new Arguments("right", 0, 1),
        new Arguments("largest tag", 0, Integer.MAX_VALUE),
        new Arguments("any tag", 0, MPI.ANY_TAG),
        new Arguments("negative tag", 0, -5),
        new Arguments("any source", MPI.ANY_SOURCE, 1),
        new Arguments("rank too high", 1, 1),
        new Arguments("negative rank", -7, 1),
        new Arguments("nobody", MPI.PROC_NULL, 1),
        new Arguments("nobody and negative tag", MPI.PROC_NULL, -5),
        new Arguments("nobody and no room", WORLD, new int[0], 2, MPI.INT, MPI.PROC_NULL, 1),
        new Arguments("freed communicator", freedComm, new int[2], 2, MPI.INT, 0, 1),
        new Arguments("too few", new int[2], 1, MPI.INT),
        new Arguments("none", new int[0], 0, MPI.INT),
        new Arguments("negative count", new int[2], -1, MPI.INT),
        new Arguments("short array", new int[2], 3, MPI.INT),
        new Arguments("null buffer", null, 2, MPI.INT),
        new Arguments("no array", "text", 2, MPI.INT),
        new Arguments("direct", MPI.newIntBuffer(2), 2, MPI.INT),
        new Arguments("short direct", MPI.newIntBuffer(2), 3, MPI.INT),
        new Arguments("direct with position", MPI.newIntBuffer(2).position(1), 2, MPI.INT),
        new Arguments("direct with no limit", MPI.newIntBuffer(2).limit(0), 2, MPI.INT),
        new Arguments("read-only", MPI.newIntBuffer(2).asReadOnlyBuffer(), 2, MPI.INT),
        new Arguments("null type", new int[2], 2, null),
        new Arguments("DATATYPE_NULL", new int[2], 2, MPI.DATATYPE_NULL),
        new Arguments("freed type", new int[2], 1, freed),
        new Arguments("uncommitted", new int[2], 1, Datatype.createContiguous(2, MPI.INT)),
        new Arguments("shifted type", new int[3], 1, shifted),
        new Arguments("size that overflows", new int[2], 1 << 30, huge),
        new Arguments("negative size that overflows", new int[2], -1 << 30, huge));
  }

  private static Datatype committed(Datatype type) throws MPIException {
    type.commit();
    return type;
  }

  private static void calls(Arguments it) throws MPIException {
    int[] two = {5, 6};
    Map<String, Callable<Object>> calls = new LinkedHashMap<>();
    calls.put("send", () -> send(it));
    calls.put(
        "iSend", () -> it.comm.iSend(it.buffer, it.count, it.type, it.peer, it.tag).waitStatus());
    calls.put("recv", () -> it.comm.recv(it.buffer, it.count, it.type, it.peer, it.tag));
    calls.put(
        "iRecv", () -> it.comm.iRecv(it.buffer, it.count, it.type, it.peer, it.tag).waitStatus());
    calls.put("probe", () -> it.comm.probe(it.peer, it.tag));
    calls.put(
        "sendRecv from",
        () ->
            it.comm.sendRecv(
                it.buffer,
                it.count,
                it.type,
                it.peer,
                it.tag,
                new int[2],
                2,
                MPI.INT,
                0,
                MPI.ANY_TAG));
    calls.put(
        "sendRecv into",
        () ->
            it.comm.sendRecv(two, 2, MPI.INT, 0, 2, it.buffer, it.count, it.type, it.peer, it.tag));
    calls.put(
        "sendRecvReplace",
        () ->
            it.comm.sendRecvReplace(
                it.buffer, it.count, it.type, it.peer, it.tag, it.peer, it.tag));
    for (Map.Entry<String, Callable<Object>> call : calls.entrySet()) {
      WORLD.send(two, 2, MPI.INT, 0, Math.max(it.tag, 1));
      String label = it.name + ", " + call.getKey();
      print(label, call.getValue());
      print(label + ", leaves", CommonCalls::drain);
    }
  }

  private static Object send(Arguments it) throws MPIException {
    it.comm.send(it.buffer, it.count, it.type, it.peer, it.tag);
    return "returned";
  }

  /** Receives every message, and returns their sizes. */
  private static List<Integer> drain() throws MPIException {
    settle();
    List<Integer> sizes = new ArrayList<>();
    while (WORLD.iProbe(0, MPI.ANY_TAG) != null) {
      sizes.add(WORLD.recv(new int[9], 9, MPI.INT, 0, MPI.ANY_TAG).getCount(MPI.INT));
    }
    return sizes;
  }

  private static void print(String label, Callable<Object> call) {
    String result;
    try {
      result = describe(call.call());
    } catch (MPIException e) {
      result = "error " + e.getErrorClass() + " " + e.getMessage();
    } catch (Exception e) {
      result = e.toString();
    }
    System.out.println(label + ": " + result);
  }

  private static String describe(Object result) throws MPIException {
    if (result instanceof Status status) {
      return String.format(
          "source %d tag %d count %d index %d error %d%s",
          status.getSource(),
          status.getTag(),
          status.getCount(MPI.INT),
          status.getIndex(),
          status.getError(),
          status.isCancelled() ? " cancelled" : "");
    } else if (result instanceof Status[] statuses) {
      List<String> each = new ArrayList<>();
      for (Status status : statuses) {
        each.add(describe(status));
      }
      return each.toString();
    }
    return result instanceof int[] numbers ? Arrays.toString(numbers) : String.valueOf(result);
  }
}
