package tutti.internal.gpu.backend;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;

/** A device's kernels. Each is built alone at its first use, since a job needs few of them. */
final class OpenClKernels {
  private static final long IEEE = Cl.CL_FP_DENORM | Cl.CL_FP_INF_NAN | Cl.CL_FP_ROUND_TO_NEAREST;

  private record Built(long kernel, long group) {}

  private final long device;
  private final String deviceName;
  private final long context;
  private final long queue;
  private final Map<String, Built> built = new ConcurrentHashMap<>();

  OpenClKernels(long device, String deviceName, long context, long queue) {
    this.device = device;
    this.deviceName = deviceName;
    this.context = context;
    this.queue = queue;
  }

  /** Queues a kernel, and returns what {@link Cl#launch} does. */
  long launch(long onQueue, DeviceKernel kernel, long[] words, int count, long threads) {
    Built ready = built.computeIfAbsent(kernel.name(), name -> build(kernel, count));
    // Arguments are state of the kernel, which all streams share.
    synchronized (ready) {
      return Cl.launch(onQueue, ready.kernel(), words, count, threads, ready.group());
    }
  }

  private Built build(DeviceKernel kernel, int count) {
    if (kernel.usesDoubles()) {
      requireIeee(Cl.CL_DEVICE_DOUBLE_FP_CONFIG, "has no double precision (cl_khr_fp64)");
    }
    if (kernel.usesFloats()) {
      requireIeee(Cl.CL_DEVICE_SINGLE_FP_CONFIG, "flushes or rounds floats unlike the host");
    }
    long handle = compile(kernel);
    long most = Cl.number(Cl.kernelInfo(handle, device, Cl.CL_KERNEL_WORK_GROUP_SIZE));
    long group = Long.highestOneBit(Math.max(1, Math.min(most, KernelStream.BLOCK_THREADS)));
    // PoCL compiles again at the first launch, so that launch too runs under the signal guard.
    long outcome = Cl.warmUp(queue, handle, count, group);
    if (Cl.failed(outcome)) {
      Cl.releaseKernel(handle);
      throw Cl.failure("clEnqueueNDRangeKernel of " + kernel.name(), outcome);
    }
    return new Built(handle, group);
  }

  private void requireIeee(int config, String problem) {
    if ((Cl.number(Cl.deviceInfo(device, config)) & IEEE) != IEEE) {
      throw new Failure(
          ErrorClass.UNSUPPORTED_OPERATION,
          deviceName + " " + problem + "; set coll_gpu_paths=^plan to reduce on the host");
    }
  }

  private long compile(DeviceKernel kernel) {
    long program =
        Cl.check("clCreateProgramWithSource", Cl.createProgram(context, kernel.source()));
    try {
      long outcome = Cl.build(program, device);
      if (Cl.failed(outcome)) {
        throw new Failure(
            ErrorClass.OTHER,
            String.format(
                "clBuildProgram of %s for %s failed with %s; check that the driver can write its cache, or update it. Its log: %s",
                kernel.name(),
                deviceName,
                Cl.nameOf(outcome),
                Cl.text(Cl.buildLog(program, device))));
      }
      return Cl.check("clCreateKernel", Cl.createKernel(program, kernel.name()));
    } finally {
      Cl.releaseProgram(program);
    }
  }
}
