package tutti.internal.pml;

import tutti.internal.job.Job;
import tutti.internal.memory.BlockPool;
import tutti.internal.op.Progress;
import tutti.spi.Component;
import tutti.spi.Parameters;

/** A component that provides a {@link Transport}. Of each kind, the highest priority is used. */
public interface PmlComponent extends Component {
  /** Provides the transport inside a host. */
  interface Local extends PmlComponent {
    /** Opens the transport, which cannot be used before it is attached. */
    LocalTransport open(Job job, Progress progress);
  }

  /** Provides the transport to any process. */
  interface Network extends PmlComponent {
    /** Opens the transport and publishes its address. Peers' are looked up on first use. */
    NetworkTransport open(Job job, Parameters parameters, BlockPool blocks);
  }
}
