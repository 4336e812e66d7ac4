package tutti.internal.gpu;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.device.Device;
import tutti.internal.gpu.backend.Backend;
import tutti.internal.gpu.backend.Cuda;
import tutti.internal.gpu.backend.OpenCl;
import tutti.internal.gpu.team.GpuParameters;
import tutti.internal.job.Job;
import tutti.internal.topology.DeviceAffinity;
import tutti.internal.topology.Machine;
import tutti.internal.topology.Topology;

/** Picks the back end, and which of its devices this rank uses. */
final class DeviceChoice {
  private DeviceChoice() {}

  /** Opens this rank's device, for a value of the {@code gpu} parameter. */
  static Device open(String wanted, Job job) {
    Backend backend = backend(wanted);
    return backend.open(ordinal(backend, job));
  }

  /** Opens the device that the program has chosen. */
  static Device open(String wanted, int ordinal) {
    Backend backend = backend(wanted);
    int count = backend.count();
    if (ordinal < 0 || ordinal >= count) {
      throw new Failure(
          ErrorClass.ARG,
          "%s shows this rank no device %s; choose one from 0 to %s"
              .formatted(backend.name(), ordinal, count - 1));
    }
    return backend.open(ordinal);
  }

  /** Returns the first back end that the parameter admits and that has a device. */
  static Backend backend(String wanted) {
    if (wanted.equals(GpuParameters.OFF)) {
      throw new Failure(
          ErrorClass.OTHER, "gpu=off rules out device buffers; set gpu=auto, or use host memory");
    }
    boolean any = wanted.equals(GpuParameters.AUTO) || wanted.equals(GpuParameters.UNSET);
    List<String> failures = new ArrayList<>();
    for (Backend backend : List.of(Cuda.cuda(), Cuda.hip(), new OpenCl())) {
      if (!any && !backend.name().equals(wanted)) {
        continue;
      }
      try {
        backend.count();
        return backend;
      } catch (Failure absent) {
        if (!any) {
          throw absent;
        }
        failures.add(backend.name() + ": " + absent.getMessage());
      }
    }
    throw new Failure(
        ErrorClass.OTHER, "no back end has a device\n  " + String.join("\n  ", failures));
  }

  /** Spreads the host's ranks evenly over the devices, each as near to its CPUs as that allows. */
  private static int ordinal(Backend backend, Job job) {
    int count = backend.count();
    if (count == 1) {
      return 0;
    }
    List<String> addresses = new ArrayList<>();
    for (int ordinal = 0; ordinal < count; ordinal++) {
      addresses.add(Objects.requireNonNullElse(backend.busId(ordinal), ""));
    }
    Machine machine = Machine.loadOrFlat();
    List<BitSet> cpus = DeviceAffinity.cpusOfLocalRanks(job, Topology.CPUS_KEY);
    return new DeviceAffinity(machine, cpus, addresses).ordinal(DeviceAffinity.localRank(job));
  }
}
