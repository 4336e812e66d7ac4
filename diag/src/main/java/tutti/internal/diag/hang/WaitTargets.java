package tutti.internal.diag.hang;

import static tutti.internal.diag.hang.RankState.ANY;
import static tutti.internal.diag.hang.RankState.NONE;
import static tutti.internal.diag.hang.RankState.OTHER_JOB;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tutti.internal.comm.Communicator;
import tutti.internal.comm.MessageDriver;
import tutti.internal.diag.hang.RankState.Kind;
import tutti.internal.diag.hang.RankState.WaitTarget;
import tutti.internal.diag.hang.Waits.Wait;
import tutti.internal.diag.report.Format;
import tutti.internal.diag.report.OperationInfo;
import tutti.internal.file.FileAccess;
import tutti.internal.operation.Operation;
import tutti.internal.pml.CommEndpoint;
import tutti.internal.pml.ReservedTags;
import tutti.internal.progress.Waiting;
import tutti.internal.runtime.MpiRuntime;
import tutti.internal.window.Window;
import tutti.internal.window.WindowAccess;

/** Describes this rank's waits and unfinished operations in the program's terms. */
final class WaitTargets {
  /** Bounds the work for a program that has posted millions of operations. */
  private static final int MAX_OPERATIONS = 4096;

  private final MpiRuntime runtime;
  private final @Nullable RequestSites sites;
  private final int size;
  private final List<Operation> inFlight;

  WaitTargets(MpiRuntime runtime, @Nullable RequestSites sites) {
    this.sites = sites;
    this.runtime = runtime;
    size = runtime.job().size();
    inFlight = runtime.operations().inFlight();
  }

  /** Returns a key that all ranks of a job agree on: the lowest process and its context id. */
  static long keyOf(Communicator communicator) {
    long key = Long.MAX_VALUE;
    for (CommEndpoint channel : List.of(communicator.channel(), communicator.peers())) {
      for (int rank = 0; rank < channel.size(); rank++) {
        key = Math.min(key, (long) channel.processes()[rank] << 32 | channel.contexts()[rank]);
      }
    }
    return key;
  }

  /** Returns what a thread in this call waits for. */
  Stream<WaitTarget> of(Wait wait, String call) {
    List<WaitTarget> known = known(wait, call).toList();
    boolean shared =
        known.isEmpty()
            && (call.startsWith("Win.") || call.startsWith("File."))
            && runtime.communicators().live().values().stream()
                .anyMatch(it -> it.isFormed() && hasOtherJob(it.peers().processes()));
    String where = "what another job may share";
    return shared
        ? Stream.of(
            new WaitTarget(Kind.OTHER, call, -1, where, NONE, OTHER_JOB, NONE, -1, List.of(), ""))
        : known.stream();
  }

  /** Returns what a loop of probes or tests is waiting for. */
  Stream<WaitTarget> ofPoll(Wait poll) {
    return poll.owner instanceof Communicator communicator
        ? Stream.of(toPeer(Kind.RECEIVE, "a message", communicator, poll.peer, poll.tag, -1))
        : ofProgram();
  }

  private Stream<WaitTarget> known(Wait wait, String call) {
    if (wait.owner instanceof Communicator communicator && wait.peer == Waiting.EVERYONE) {
      return Stream.of(collective(call, communicator, communicator.peers(), NONE, wait.tag));
    }
    if (wait.owner instanceof Communicator communicator) {
      Kind kind =
          call.startsWith("Win.lock")
              ? Kind.LOCK
              : call.endsWith("robe") ? Kind.RECEIVE : Kind.PEER;
      int tag = call.startsWith("Win.") ? NONE : wait.tag;
      return Stream.of(toPeer(kind, call, communicator, wait.peer, tag, -1));
    }
    if (wait.operation != null) {
      return wait.operation.isActive() ? of(wait.operation, call) : Stream.of();
    }
    if (call.startsWith("File.")) {
      return inFlight.stream()
          .filter(it -> it.driver() instanceof FileAccess)
          .flatMap(it -> of(it, call));
    }
    if (call.equals("detachBuffer")) {
      return inFlight.stream()
          .filter(it -> it.observation().call() == null && it.driver() == MessageDriver.SEND)
          .limit(MAX_OPERATIONS)
          .flatMap(it -> of(it, "bSend"));
    }
    return call.startsWith("wait") || call.equals("disconnect") ? ofProgram() : Stream.of();
  }

  /** Returns the operations that the program has started itself. */
  Stream<WaitTarget> ofProgram() {
    return inFlight.stream()
        .filter(it -> it.observation().call() != null)
        .limit(MAX_OPERATIONS)
        .flatMap(it -> of(it, ""));
  }

  /** Returns the window locks that this rank holds. */
  Stream<WaitTarget> locks() {
    List<WaitTarget> held = new ArrayList<>();
    for (Object watched : runtime.operations().watched()) {
      if (watched instanceof Window window) {
        for (int rank : window.epochs().held()) {
          held.add(toPeer(Kind.HELD_LOCK, "Win.lock", window.communicator(), rank, NONE, -1));
        }
      }
    }
    return held.stream();
  }

  private Stream<WaitTarget> of(Operation operation, String threadCall) {
    return describe(operation, threadCall)
        .map(target -> sites == null ? target : target.startedAt(sites.of(operation)));
  }

  private Stream<WaitTarget> describe(Operation operation, String threadCall) {
    String call = Objects.requireNonNullElse(operation.observation().call(), threadCall);
    if (!(operation.owner() instanceof Communicator communicator)) {
      return Stream.of();
    }
    if (operation.driver() instanceof FileAccess) {
      // A collective file access waits in internal collectives, not in the program's messages.
      String access = "File." + call;
      List<WaitTarget> steps =
          inFlight.stream()
              .filter(it -> it.owner() == communicator && it.channel() == communicator.channel())
              .filter(it -> it.observation().call() == null && it.isCollective())
              .map(it -> collective(it, access, communicator))
              .toList();
      return steps.isEmpty() ? Stream.of(other(access, communicator)) : steps.stream();
    }
    if (operation.isCollective()) {
      return Stream.of(collective(operation, call, communicator));
    }
    if (!operation.isProgramDone()) {
      return Stream.of(other(call + " behind the program's device work", communicator));
    }
    int peer = operation.peer();
    if (operation.driver() == MessageDriver.RECEIVE) {
      return Stream.of(toPeer(Kind.RECEIVE, call, communicator, peer, operation.tag(), -1));
    }
    if (operation.driver() == MessageDriver.SEND
        || operation.driver() == MessageDriver.SYNCHRONOUS_SEND) {
      long bytes = operation.input().bytes();
      return Stream.of(toPeer(Kind.SEND, call, communicator, peer, operation.tag(), bytes));
    }
    boolean oneSided = operation.driver() instanceof WindowAccess;
    return Stream.of(other(oneSided ? "Win." + call : call, communicator));
  }

  private WaitTarget other(String call, Communicator communicator) {
    int process = hasOtherJob(communicator.peers().processes()) ? OTHER_JOB : NONE;
    long key = keyOf(communicator);
    String where = where(call, communicator);
    return new WaitTarget(Kind.OTHER, call, key, where, NONE, process, NONE, -1, List.of(), "");
  }

  private WaitTarget toPeer(
      Kind kind, String call, Communicator communicator, int peer, int tag, long bytes) {
    int[] processes = communicator.peers().processes();
    int[] possible = peer == CommEndpoint.ANY ? processes : new int[] {processes[peer]};
    // Any rank of a window may hold a lock.
    boolean otherJob = hasOtherJob(kind == Kind.LOCK ? processes : possible);
    int process = otherJob ? OTHER_JOB : peer == CommEndpoint.ANY ? ANY : possible[0];
    List<Integer> members = peer == CommEndpoint.ANY ? ranges(possible) : List.of();
    long key = keyOf(communicator);
    String where = where(call, communicator);
    return new WaitTarget(kind, call, key, where, peer, process, tag, bytes, members, "");
  }

  private WaitTarget collective(Operation operation, String call, Communicator communicator) {
    boolean rooted =
        operation.observation().call() != null
            && operation.peer() >= 0
            && OperationInfo.isRooted(operation);
    return collective(
        call, communicator, operation.channel(), rooted ? operation.peer() : NONE, operation.tag());
  }

  private WaitTarget collective(
      String call, Communicator communicator, CommEndpoint channel, int root, int sequence) {
    int[] members = channel.processes();
    if (communicator.isInter() && channel == communicator.peers()) {
      members =
          IntStream.concat(Arrays.stream(members), Arrays.stream(communicator.team().processes()))
              .toArray();
    }
    int process =
        hasOtherJob(members) ? OTHER_JOB : root == NONE ? NONE : channel.processes()[root];
    boolean ordered = !call.endsWith("Init") && sequence < ReservedTags.SEQUENCE_LIMIT;
    Kind kind = ordered ? Kind.COLLECTIVE : Kind.UNORDERED_COLLECTIVE;
    long key = keyOf(communicator);
    String where = where(call, communicator);
    return new WaitTarget(kind, call, key, where, root, process, sequence, -1, ranges(members), "");
  }

  private String where(String call, Communicator communicator) {
    if (call.startsWith("Win.") || call.startsWith("File.")) {
      return (call.startsWith("Win.") ? "a window of " : "a file of ")
          + Format.processes(communicator.team().processes(), size);
    }
    return Format.communicator(communicator, size);
  }

  private boolean hasOtherJob(int[] processes) {
    return Arrays.stream(processes).anyMatch(process -> process >= size);
  }

  private List<Integer> ranges(int[] processes) {
    BitSet set = new BitSet();
    Arrays.stream(processes).filter(process -> process < size).forEach(set::set);
    List<Integer> ends = new ArrayList<>();
    for (int first = set.nextSetBit(0); first >= 0; ) {
      int end = set.nextClearBit(first);
      ends.addAll(List.of(first, end - 1));
      first = set.nextSetBit(end);
    }
    return ends;
  }
}
