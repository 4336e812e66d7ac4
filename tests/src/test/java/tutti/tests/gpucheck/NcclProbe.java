package tutti.tests.gpucheck;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tutti.tests.launch.Job;
import tutti.tests.launch.Project;
import tutti.tests.launch.Result;

/**
 * What NCCL can do on this machine when called from C. Then it must for Tutti too.
 *
 * @param ranks the most that it takes, up to {@link GpuCheck#RANKS}, or 0 if it takes no two
 * @param refusal why it takes no more, if that is fewer
 */
record NcclProbe(int ranks, String refusal) {
  /** Ranks may share a GPU, and NCCL's own sockets stay on this machine. */
  static final Map<String, String> ENVIRONMENT =
      Map.of("NCCL_MULTI_RANK_GPU_ENABLE", "1", "NCCL_SOCKET_IFNAME", "lo");

  /** The status of bench/nccl.c when the library is absent or refuses. */
  private static final int UNAVAILABLE = 3;

  static NcclProbe of(String backend, Steps steps) {
    String refusal = "";
    for (int ranks = GpuCheck.RANKS; ranks >= 2; ranks--) {
      Result result = time(backend, ranks, 0, List.of(1L << 20), steps.limit());
      if (result.status() != UNAVAILABLE) {
        result.assertSuccess();
        return new NcclProbe(ranks, refusal);
      }
      refusal =
          result
              .stderr()
              .lines()
              .filter(line -> line.matches("(absent|refuses).*"))
              .findFirst()
              .orElseThrow();
    }
    return new NcclProbe(0, refusal);
  }

  /** Runs bench/nccl.c. */
  static Result time(
      String backend, int ranks, int milliseconds, List<Long> sizes, Duration limit) {
    List<String> command = new ArrayList<>();
    command.add(Project.built("target/gpu-check/nccl").toString());
    command.addAll(List.of(backend, Integer.toString(ranks), Integer.toString(milliseconds)));
    sizes.forEach(size -> command.add(size.toString()));
    return Job.run(command, ENVIRONMENT, limit);
  }

  /** Returns what remains unchecked after jobs on so many devices did, or did not, use NCCL. */
  List<String> gaps(int devices, boolean ran) {
    if (!ran) {
      return List.of("NCCL never ran" + (ranks == 0 ? " (" + refusal + ")" : ""));
    }
    List<String> gaps = new ArrayList<>();
    if (devices == 1) {
      gaps.add("NCCL's ranks shared one device");
    }
    if (ranks < GpuCheck.RANKS) {
      gaps.add("NCCL ran no job of more than " + ranks + " ranks (" + refusal + ")");
    }
    return gaps;
  }

  @Override
  public String toString() {
    return ranks == 0 ? refusal : "takes " + ranks + " ranks";
  }
}
