package tutti.internal.gpu;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.device.Device;
import tutti.internal.gpu.backend.Backend;
import tutti.internal.gpu.backend.Cuda;
import tutti.internal.gpu.backend.OpenCl;
import tutti.internal.job.Job;

/** Picks the back end, and the device of it that this rank uses. */
final class DeviceChoice {
  private DeviceChoice() {}

  /** Opens this rank's device, for a value of the {@code gpu} parameter. */
  static Device open(String wanted, Job job) {
    if (wanted.equals(GpuComponent.OFF)) {
      throw new Failure(
          ErrorClass.OTHER, "gpu=off rules out device buffers; set gpu=auto, or use host memory");
    }
    boolean any = wanted.equals(GpuComponent.AUTO) || wanted.equals(GpuComponent.UNSET);
    List<String> reasons = new ArrayList<>();
    for (Backend backend : List.of(Cuda.cuda(), Cuda.hip(), new OpenCl())) {
      if (!any && !backend.name().equals(wanted)) {
        continue;
      }
      int count;
      try {
        count = backend.count();
      } catch (Failure absent) {
        if (!any) {
          throw absent;
        }
        reasons.add(backend.name() + ": " + absent.getMessage());
        continue;
      }
      return backend.open(Arrays.binarySearch(job.localProcesses(), job.rank()) % count);
    }
    throw new Failure(
        ErrorClass.OTHER, "no back end has a device\n  " + String.join("\n  ", reasons));
  }
}
