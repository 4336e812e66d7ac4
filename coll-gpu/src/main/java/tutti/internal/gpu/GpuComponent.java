package tutti.internal.gpu;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tutti.internal.coll.Executors;
import tutti.internal.device.Device;
import tutti.internal.device.DeviceProvider;
import tutti.internal.device.Pinned;
import tutti.internal.job.Job;
import tutti.internal.job.JobMember;
import tutti.spi.CollComponent;
import tutti.spi.CollModule;
import tutti.spi.Parameter;
import tutti.spi.Parameters;
import tutti.spi.Team;

/**
 * Provides this rank's device, and serves collectives in jobs that set {@code gpu}. Any other job
 * without device buffers loads no other class of this module.
 */
public final class GpuComponent implements CollComponent, JobMember, DeviceProvider {
  static final String UNSET = "unset";
  static final String AUTO = "auto";
  static final String OFF = "off";

  static final Parameter<String> GPU =
      Parameter.choice(
          "gpu",
          List.of(UNSET, AUTO, "cuda", "hip", "opencl", OFF),
          "The back end for device buffers; auto takes the first that has a device. Unset does so too, but stages every call through the host, and so spares large collectives a vote.");
  static final Parameter<String> PATHS =
      Parameter.text(
          "coll_gpu_paths",
          "",
          "The paths that collectives on device memory may take, among nccl, ipc, pipeline and plan: a,b for those, ^a,b for all others.");
  static final Parameter<Long> MIN_SIZE =
      Parameter.size(
          "coll_gpu_min_size",
          64 << 10,
          0,
          Long.MAX_VALUE,
          "The size below which a collective on device memory is staged through the host without a vote.");
  static final Parameter<Long> SEGMENT =
      Parameter.size(
          "coll_gpu_segment_size",
          Pinned.CHUNK_BYTES,
          64,
          Pinned.CHUNK_BYTES,
          "The size of the pieces in which the pipeline and plan paths cross the host.");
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
          "How many communicators, persistent collectives included, can use path ipc at once. Each gets an equal share of coll_gpu_ipc_size.");
  public static final Parameter<Integer> NCCL_LEASES =
      Parameter.integer(
          "coll_gpu_nccl_leases",
          8,
          1,
          4096,
          "How many communicators, persistent collectives included, can use path nccl at once. The library gives each device memory of its own.");
  public static final Parameter<Duration> NCCL_TIMEOUT =
      Parameter.duration(
          "coll_gpu_nccl_timeout",
          Duration.ofSeconds(60),
          Duration.ZERO,
          Duration.ofDays(1),
          "How long NCCL or RCCL gets to load and make a communicator, after which the ranks take another path, and to free them in Finalize. 0 sets no limit.");

  private @Nullable Device device;
  private @Nullable Workshop workshop;

  @Override
  public String name() {
    return "gpu";
  }

  @Override
  public String description() {
    return "Collectives on device memory: NCCL or RCCL, IPC, device kernels, pipelined staging";
  }

  @Override
  public int priority() {
    return 100;
  }

  @Override
  public List<Parameter<?>> parameters() {
    return List.of(GPU, PATHS, MIN_SIZE, SEGMENT, IPC_SIZE, IPC_LEASES, NCCL_LEASES, NCCL_TIMEOUT);
  }

  @Override
  public synchronized Device device(Job job, Parameters parameters) {
    if (device == null) {
      device = DeviceChoice.open(parameters.get(GPU), job);
    }
    return device;
  }

  @Override
  public void join(Job job, Parameters parameters, Executors executors) {
    String backend = parameters.get(GPU);
    if (!backend.equals(UNSET) && !backend.equals(OFF)) {
      workshop = new Workshop(this, job, parameters, executors.operations());
    }
  }

  @Override
  public void connect() {}

  @Override
  public @Nullable CollModule open(Team team, Parameters parameters) {
    return workshop == null ? null : workshop.open(team);
  }

  @Override
  public void disconnect() {
    if (workshop != null) {
      workshop.disconnect();
    }
  }

  @Override
  public int leases() {
    return workshop == null ? 0 : workshop.leases();
  }

  /** The device stays open: the program's own kernels may use its buffers after Finalize. */
  @Override
  public void leave() {
    if (workshop != null) {
      workshop.close();
    }
  }
}
