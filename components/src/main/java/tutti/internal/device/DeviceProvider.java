package tutti.internal.device;

import tutti.internal.job.Job;
import tutti.spi.Parameters;

/** The component that knows the GPU libraries. */
public interface DeviceProvider {
  /**
   * Returns this process's device, which the first call that succeeds opens. Any thread may call
   * it, whether or not the component serves collectives. A failure is not remembered. The device
   * stays open after Finalize, since the program's kernels may still use its buffers.
   */
  Device device(Job job, Parameters parameters);

  /** Opens a device of the program's choice as this process's. Throws if another one is open. */
  void useDevice(int ordinal, Parameters parameters);

  /** Returns how many devices there are to choose from, and opens none. Throws if there is none. */
  int deviceCount(Parameters parameters);
}
