package tutti.internal.topology;

/** Asks hwloc about this host. Needs the core library. hwloc's own variables apply. */
public final class Topology {
  /** The domain of a process that may run in several, or of any process where hwloc is missing. */
  public static final int ANYWHERE = -1;

  private Topology() {}

  /**
   * Returns the number of the NUMA domain or socket, whichever the host has more of, to which this
   * process is bound, or {@link #ANYWHERE}.
   */
  public static native int domain();

  /** Returns a number that is equal in processes bound to the same CPUs. It does not load hwloc. */
  public static native int binding();
}
