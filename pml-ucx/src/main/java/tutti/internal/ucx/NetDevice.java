package tutti.internal.ucx;

/**
 * Something that {@code UCX_NET_DEVICES} can name.
 *
 * @param name an interface such as {@code eth0}, or an RDMA port such as {@code mlx5_0:1}
 */
public record NetDevice(String name, Role role) {
  /** What a device is good for, in the order in which they are kept. */
  public enum Role {
    LOOPBACK,
    /** An interface with a default route. */
    GATEWAY,
    /** An interface that carries a connection, as the launcher's to this host does. */
    CONNECTED,
    RDMA,
    /** An interface on hardware, be it through a bond or a VLAN. */
    PHYSICAL,
    /** Any other interface, such as a container's. Other hosts can seldom reach it. */
    VIRTUAL
  }

  /** Returns its name without a port, by which the topology knows it. */
  public String adapter() {
    int colon = name.indexOf(':');
    return colon < 0 ? name : name.substring(0, colon);
  }

  boolean isRdma() {
    return role == Role.RDMA;
  }
}
