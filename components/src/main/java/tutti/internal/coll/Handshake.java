package tutti.internal.coll;

import tutti.internal.pml.Channel;
import tutti.spi.CollModule;

/** A module whose ranks each tell the others one number, carried by the vote. */
public interface Handshake extends CollModule {
  /** Returns this rank's number, which is not negative. */
  long token();

  /** Takes every rank's number, once all have voted for the module. It cannot fail. */
  void connect(long[] tokens, Channel channel);
}
