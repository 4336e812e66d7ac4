package tutti.internal.pml;

import tutti.internal.job.Job;
import tutti.internal.memory.BlockPool;
import tutti.spi.Component;
import tutti.spi.Parameters;

/** A component that provides the {@link Transport}. The one of highest priority is used. */
public interface PmlComponent extends Component {
  /** Opens the transport and publishes its address. Peers' addresses are looked up on first use. */
  Transport open(Job job, Parameters parameters, BlockPool blocks);
}
