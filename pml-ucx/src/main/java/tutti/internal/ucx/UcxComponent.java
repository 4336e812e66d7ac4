package tutti.internal.ucx;

import java.io.File;
import tutti.internal.jni.Environment;
import tutti.internal.jni.NativeLibrary;
import tutti.internal.job.Job;
import tutti.internal.memory.BlockPool;
import tutti.internal.pml.PmlComponent;
import tutti.internal.pml.Transport;
import tutti.spi.Parameters;

/** Loads UCX in a way that a JVM survives. UCX's own {@code UCX_*} variables configure it. */
public final class UcxComponent implements PmlComponent {
  @Override
  public String name() {
    return "ucx";
  }

  @Override
  public String description() {
    return "Tagged point-to-point messages on UCX";
  }

  @Override
  public int priority() {
    return 50;
  }

  @Override
  public Transport open(Job job, Parameters parameters, BlockPool blocks) {
    Prerequisites.check(job);
    // UCX reads these as it loads. It would take SIGSEGV, with which the JVM does its null checks
    // and safepoints, and SIGHUP.
    Environment.force("UCX_ERROR_SIGNALS", "");
    Environment.force("UCX_DEBUG_SIGNO", "0");
    // Memory hooks take up to 400 ms to install, and only RDMA's registration cache needs them.
    String[] adapters = new File("/sys/class/infiniband").list();
    if (adapters == null || adapters.length == 0) {
      Environment.suggest("UCX_MEM_EVENTS", "no");
    }
    // An array goes over TCP one segment to a system call. UCX's are 8 KiB to send, 64 to receive.
    if (System.getenv("UCX_TCP_RX_SEG_SIZE") == null) {
      Environment.suggest("UCX_TCP_TX_SEG_SIZE", "64k");
    }
    NativeLibrary.load(
        "ucx", "Install UCX 1.13 or later (Debian: libucx0), or add its folder to LD_LIBRARY_PATH");
    return UcxTransport.open(job, blocks);
  }
}
