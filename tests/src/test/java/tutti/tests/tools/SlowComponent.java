package tutti.tests.tools;

import java.util.List;
import java.util.concurrent.locks.LockSupport;
import tutti.spi.Call;
import tutti.spi.CollComponent;
import tutti.spi.CollModule;
import tutti.spi.Collective;
import tutti.spi.Parameters;
import tutti.spi.Plan;
import tutti.spi.PlanAlgorithm;
import tutti.spi.Rule;
import tutti.spi.Team;

/** Outbids every component with a bcast so slow that any other beats it, on any machine. */
public final class SlowComponent implements CollComponent, PlanAlgorithm {
  /** The system property that makes the bcast wrong as well. */
  static final String LOSES_DATA = "slow.loses";

  private static final long DELAY_NANOS = 50_000_000;

  /** Calls that this component has served in this process. */
  static int served;

  @Override
  public String name() {
    return "slow";
  }

  @Override
  public String description() {
    return "A bcast for two ranks that sleeps first";
  }

  @Override
  public int priority() {
    return 100;
  }

  @Override
  public CollModule open(Team team, Parameters parameters) {
    return () -> List.of(new Rule(Collective.BCAST, this));
  }

  @Override
  public void write(Plan plan, Call call) {
    served++;
    LockSupport.parkNanos(DELAY_NANOS);
    long bytes = Boolean.getBoolean(LOSES_DATA) ? 0 : call.outputBytes();
    if (call.rank() == call.root()) {
      plan.send(1 - call.rank(), call.output(), bytes);
    } else {
      plan.receive(call.root(), call.output(), bytes);
    }
  }
}
