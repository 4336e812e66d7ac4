package tutti.internal.ucx;

import java.io.File;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.jni.Environment;
import tutti.internal.jni.NativeLibrary;
import tutti.internal.job.Job;
import tutti.internal.memory.BlockPool;
import tutti.internal.pml.NetworkTransport;
import tutti.internal.pml.PmlComponent;
import tutti.internal.topology.Topology;
import tutti.spi.Parameter;
import tutti.spi.Parameters;

/** Loads UCX in a way that a JVM survives. UCX's own {@code UCX_*} variables configure it. */
public final class UcxComponent implements PmlComponent.Network {
  static final String INTERFACES = "/sys/class/net";
  static final String ADAPTERS = "/sys/class/infiniband";
  static final String NET_DEVICES = "UCX_NET_DEVICES";
  static final String TRANSPORTS = "UCX_TLS";

  /** The count of a folder that is there but cannot be listed, and so may hold any number. */
  private static final int UNKNOWN = -1;

  /** The entries in UCX's table of two ports with every transport. */
  private static final int MAX_PER_ADAPTER = 2 * DeviceFilter.MAX_PER_PORT;

  private static final String ERROR_SIGNALS = "UCX_ERROR_SIGNALS";
  private static final String DEBUG_SIGNAL = "UCX_DEBUG_SIGNO";
  private static final String MEM_EVENTS = "UCX_MEM_EVENTS";
  private static final String CONFIG_DIR = "UCX_CONFIG_DIR";
  private static final String CPUS_KEY = "tutti.ucx.cpus";
  private static final String NEAREST = "nearest";

  private static final Parameter<String> DEVICES =
      Parameter.choice(
          "pml_ucx_devices",
          List.of("all", NEAREST),
          "Which of the NICs that UCX_NET_DEVICES allows a rank uses: all, or every port nearest to its GPU or, without one, to its CPUs. Give every rank the same value.");

  private static final List<String> PIPELINE_CHOICES = List.of("auto", "on", "off");

  private static final Parameter<String> PIPELINE =
      Parameter.choice(
          "pml_ucx_pipeline",
          PIPELINE_CHOICES,
          "Whether a rank sends arrays of 512 KiB or more in pieces, through registered memory. With auto, it does where UCX uses an RDMA transport. Device memory goes in pieces unless this is off.");

  private static final int OLDEST_VERSION = 113;
  private static final String INSTALL =
      "Install UCX 1.13 or later (Debian: libucx0), or add its folder to LD_LIBRARY_PATH";

  private @Nullable AdapterUse adapterUse;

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
  public List<Parameter<?>> parameters() {
    return List.of(DEVICES, PIPELINE);
  }

  /** A rank's nearest NICs follow from its GPU, and that from where all the host's ranks run. */
  @Override
  public boolean prepare(Job job, Parameters parameters) {
    boolean nearest = parameters.get(DEVICES).equals(NEAREST);
    if (nearest) {
      job.publish(CPUS_KEY, Topology.cpus());
    }
    return nearest;
  }

  /** UCX has read its variables when this ends, so they are restored however it ends. */
  @Override
  public NetworkTransport open(Job job, Parameters parameters, BlockPool blocks, boolean late) {
    int interfaces = count(INTERFACES);
    int adapters = count(ADAPTERS);
    Prerequisites.check(job, Math.max(0, interfaces), Math.max(0, adapters));
    boolean nearest = parameters.get(DEVICES).equals(NEAREST);
    AdapterUse use = new AdapterUse(job, adapters != 0);
    adapterUse = use;
    try {
      load(adapters != 0 && !late);
      Environment.restore(MEM_EVENTS);
      // UCX has read the files as it loaded, and would warn that this is unused.
      Environment.unset(CONFIG_DIR);
      if (UserNamespace.isEntered()) {
        Environment.force(TRANSPORTS, UserNamespace.restrict(Inventory.transports()));
      }
      Ucp.setDefaults(!late);
      Ucp.setPipeline(PIPELINE_CHOICES.indexOf(parameters.get(PIPELINE)));
      if (!nearest && !use.isLimited() && isPlain(interfaces, adapters)) {
        use.publish();
        return UcxTransport.open(job, blocks, use);
      }
      DeviceSelection selection = DeviceSelection.of(job, nearest ? CPUS_KEY : null, use);
      use.publish();
      String names = selection.names();
      if (names != null) {
        Environment.force(NET_DEVICES, names);
      }
      NetworkTransport transport = UcxTransport.open(job, blocks, use);
      if (selection.warning() != null && job.rank() == job.localProcesses()[0]) {
        System.err.println("tutti: warning: on " + job.hostName() + ", " + selection.warning());
      }
      return transport;
    } finally {
      for (String name :
          List.of(ERROR_SIGNALS, DEBUG_SIGNAL, MEM_EVENTS, CONFIG_DIR, NET_DEVICES, TRANSPORTS)) {
        Environment.restore(name);
      }
    }
  }

  @Override
  public void warn() {
    Objects.requireNonNull(adapterUse).warnOnce();
  }

  private static void load(boolean hooks) {
    // UCX reads these as it loads. It would take SIGSEGV, with which the JVM does its null checks
    // and safepoints, and SIGHUP.
    Environment.force(ERROR_SIGNALS, "");
    Environment.force(DEBUG_SIGNAL, "0");
    // Memory hooks take up to 400 ms to install, and only RDMA's registration cache needs them.
    // They rewrite libc's code, which is unsafe while the program's threads may be running it.
    if (!hooks) {
      Environment.suggest(MEM_EVENTS, "no");
    }
    NativeLibrary.load("ucx", INSTALL);
    int version = Inventory.version();
    if (version < OLDEST_VERSION) {
      throw new Failure(
          ErrorClass.OTHER,
          "UCX " + version / 100 + "." + version % 100 + " is too old. " + INSTALL);
    }
  }

  /** Returns true only if UCX can hold all devices and the filter, which spares a closer look. */
  private static boolean isPlain(int interfaces, int adapters) {
    String filter = System.getenv(NET_DEVICES);
    return interfaces != UNKNOWN
        && adapters != UNKNOWN
        && interfaces + adapters * MAX_PER_ADAPTER <= DeviceSelection.MAX_NAMES
        && (filter == null
            || (filter.length() < DeviceSelection.MAX_NAMES && filter.indexOf('[') < 0));
  }

  private static int count(String path) {
    File folder = new File(path);
    String[] entries = folder.list();
    return entries != null ? entries.length : folder.exists() ? UNKNOWN : 0;
  }
}
