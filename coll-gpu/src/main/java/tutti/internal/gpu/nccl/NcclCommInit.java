package tutti.internal.gpu.nccl;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.gpu.team.GpuTeam;
import tutti.internal.units.Durations;

/**
 * Creates an NCCL communicator. Loading the library, getting the unique id and initialising each
 * run in the background and end in an agreement, so no rank starts a step that another will not
 * take. One deadline covers all three.
 */
final class NcclCommInit {
  /** The first release that can let ranks share a device, if this variable asks it to. */
  private static final int SHARING_SINCE = 23000;

  private static final String SHARING = "NCCL_MULTI_RANK_GPU_ENABLE";
  private static final String FAILED = "another rank has failed";
  private static final long POLL_NANOS = 1_000_000;
  private static final long[] NO_WORDS = {};

  private final Nccl nccl;
  private final GpuTeam team;
  private final Consumer<Boolean> outcome;
  private final long deadline;
  private @Nullable CompletableFuture<Long> joined;
  private volatile boolean aborted;
  private @Nullable Throwable failure;
  private long comm;
  private long key;

  NcclCommInit(Nccl nccl, GpuTeam team, Consumer<Boolean> outcome) {
    this.nccl = nccl;
    this.team = team;
    this.outcome = outcome;
    deadline = nccl.deadline();
  }

  long comm() {
    return comm;
  }

  /** Returns a number for the communicator that is equal on all its ranks. */
  long key() {
    return key;
  }

  void start() {
    long[] words = {team.device().identity(), "1".equals(System.getenv(SHARING)) ? 1 : 0};
    String refusal = "all of coll_gpu_nccl_leases are taken; free communicators, or raise it";
    agree(nccl.hasFreeLease() ? null : refusal, words, this::load);
  }

  private void load(long[][] devices) {
    Set<List<Long>> distinct = new HashSet<>();
    boolean mayShare = true;
    for (int rank = 0; rank < team.layout().size(); rank++) {
      distinct.add(List.of((long) team.layout().nodeOf(rank), devices[rank][0]));
      mayShare &= devices[rank][1] != 0;
    }
    boolean shared = distinct.size() < team.layout().size();
    String sharing = "ranks share a device, which needs release 2.30 and " + SHARING + "=1";
    if (shared && !mayShare) {
      agree(sharing, NO_WORDS, all -> {});
      return;
    }
    List<String> files = nccl.files();
    String missing =
        "it finds no %s; install it, or add its folder to LD_LIBRARY_PATH".formatted(files.get(0));
    step(
        "loading " + files.get(0),
        nccl.inBackground(nccl::load),
        version -> {
          String refusal =
              version == null || version == 0
                  ? missing
                  : shared && version < SHARING_SINCE ? sharing : null;
          agree(refusal, NO_WORDS, all -> shareId());
        });
  }

  private void shareId() {
    long[] blank = new long[Library.ID_WORDS];
    step(
        "ncclGetUniqueId",
        team.layout().rank() == 0
            ? nccl.inBackground(NcclCommInit::newId)
            : CompletableFuture.completedFuture(blank),
        id -> agree(id != null ? null : FAILED, id == null ? blank : id, all -> join(all[0])));
  }

  private static long[] newId() {
    long[] id = new long[Library.ID_WORDS];
    Library.check("ncclGetUniqueId", Library.uniqueId(id));
    return id;
  }

  private void join(long[] id) {
    for (long word : id) {
      key = key * 31 + word;
    }
    int rank = team.layout().rank();
    int size = team.layout().size();
    CompletableFuture<Long> made = nccl.inBackground(() -> make(id, rank, size));
    joined = made;
    nccl.countLease(1);
    step(
        "ncclCommInitRankConfig",
        made,
        handle -> {
          comm = handle == null ? 0 : handle;
          agree(handle != null ? null : FAILED, NO_WORDS, all -> outcome.accept(true));
        });
  }

  /**
   * NCCL keeps a pending call's state in thread-local storage, so one thread starts and polls it.
   */
  private long make(long[] id, int rank, int size) {
    long[] made = {0};
    int result = Library.join(id, rank, size, made);
    while (result == Library.PENDING && made[0] != 0 && !aborted) {
      LockSupport.parkNanos(POLL_NANOS);
      result = Library.state(made[0]);
    }
    result = result == Library.OK ? Library.retire(made[0]) : result;
    if (result == Library.OK) {
      return made[0];
    }
    Failure error = Library.failure("ncclCommInitRankConfig", result);
    if (made[0] != 0) {
      Library.abort(made[0]);
    }
    throw error;
  }

  /** Passes on a step's result, or null as soon as it has failed or run out of time on any rank. */
  private <T> void step(String name, CompletableFuture<T> step, Consumer<@Nullable T> next) {
    CompletionMonitor.monitor(
        team, () -> stateOf(step, name), done -> next.accept(done ? step.join() : null));
  }

  private long stateOf(CompletableFuture<?> step, String name) {
    if (step.isDone()) {
      try {
        step.join();
        return CompletionMonitor.DONE;
      } catch (CompletionException e) {
        failure = e.getCause();
      }
    } else if (System.nanoTime() - deadline > 0) {
      failure =
          new Failure(
              ErrorClass.OTHER,
              "%s had not ended after %s; raise coll_gpu_nccl_timeout, or %s"
                  .formatted(name, Durations.format(nccl.timeout), Library.debugAdvice("INFO")));
    }
    return failure == null ? CompletionMonitor.WORKING : CompletionMonitor.FAILED;
  }

  private void agree(@Nullable String refusal, long[] words, Consumer<long[][]> next) {
    nccl.agreement.agree(
        team,
        refusal,
        failure,
        words,
        all -> {
          if (all == null) {
            outcome.accept(false);
          } else {
            next.accept(all);
          }
        });
  }

  /** Gives up a creation that has not succeeded, and aborts the communicator if there is one. */
  @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits: Nccl.close joins the thread.
  void cancel() {
    aborted = true;
    CompletableFuture<Long> made = joined;
    if (made != null) {
      joined = null;
      nccl.countLease(-1);
      made.thenAccept(handle -> nccl.launchThread.run(() -> Library.abort(handle)));
    }
  }
}
