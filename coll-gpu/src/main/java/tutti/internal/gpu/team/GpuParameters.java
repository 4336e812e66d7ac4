package tutti.internal.gpu.team;

import java.time.Duration;
import java.util.List;
import tutti.internal.device.PinnedPool;
import tutti.spi.Parameter;

/** The parameters of coll-gpu. */
public final class GpuParameters {
  public static final String UNSET = "unset";
  public static final String AUTO = "auto";
  public static final String OFF = "off";

  public static final Parameter<String> GPU =
      Parameter.choice(
          "gpu",
          List.of(UNSET, AUTO, "cuda", "hip", "opencl", OFF),
          "The back end for device buffers; auto takes the first that has a device. Unset does so too, but stages every call through the host, so ranks need not exchange memory types before large collectives.");
  public static final Parameter<String> PATHS =
      Parameter.text(
          "coll_gpu_paths",
          "",
          "The paths that collectives on device memory may take, among nccl, ipc, pipeline and plan: a,b for those, ^a,b for all others.");
  public static final Parameter<Long> MIN_SIZE =
      Parameter.size(
          "coll_gpu_min_size",
          64 << 10,
          0,
          Long.MAX_VALUE,
          "The size below which a collective on device memory is staged through the host.");
  public static final Parameter<Long> SEGMENT =
      Parameter.size(
          "coll_gpu_segment_size",
          PinnedPool.CHUNK_BYTES,
          64,
          PinnedPool.CHUNK_BYTES,
          "The size of the segments in which the pipeline and plan paths cross the host.");
  public static final Parameter<Long> IPC_SIZE =
      Parameter.size(
          "coll_gpu_ipc_size",
          512L << 20,
          4 << 10,
          1L << 40,
          "The device memory that a rank exports to the others on its host, once a collective first takes path ipc.");
  public static final Parameter<Integer> IPC_LEASES =
      Parameter.integer(
          "coll_gpu_ipc_leases",
          4,
          1,
          4096,
          "How many communicators can use path ipc at once. Each gets an equal part of coll_gpu_ipc_size, which its persistent collectives share.");
  public static final Parameter<Integer> NCCL_LEASES =
      Parameter.integer(
          "coll_gpu_nccl_leases",
          8,
          1,
          4096,
          "How many communicators can use path nccl at once. The library gives each device memory of its own, which its persistent collectives share.");
  public static final Parameter<Duration> NCCL_TIMEOUT =
      Parameter.duration(
          "coll_gpu_nccl_timeout",
          Duration.ofSeconds(60),
          Duration.ZERO,
          Duration.ofDays(1),
          "How long NCCL or RCCL gets to load and make a communicator, after which the ranks take another path, and to free them in Finalize. 0 sets no limit.");

  public static final Parameter<Boolean> NCCL_AHEAD =
      Parameter.flag(
          "coll_gpu_nccl_ahead",
          true,
          "Launch a persistent collective on path nccl without first hearing that the other ranks have started it. That saves its exchange on the host, but until they have, a call that synchronises the whole device waits for them.");

  public static final List<Parameter<?>> ALL =
      List.of(
          GPU,
          PATHS,
          MIN_SIZE,
          SEGMENT,
          IPC_SIZE,
          IPC_LEASES,
          NCCL_LEASES,
          NCCL_TIMEOUT,
          NCCL_AHEAD);

  private GpuParameters() {}
}
