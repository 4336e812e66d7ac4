package tutti.tests.lifecycle;

import java.util.List;
import tutti.spi.Call;
import tutti.spi.CollComponent;
import tutti.spi.CollModule;
import tutti.spi.Collective;
import tutti.spi.Parameters;
import tutti.spi.Plan;
import tutti.spi.PlanAlgorithm;
import tutti.spi.Rule;
import tutti.spi.Team;

/** Outbids every component, but rank 2 of any communicator votes against it. */
public final class PickyComponent implements CollComponent {
  /** Modules of this process that are not closed. */
  static int open;

  /** Calls that this component has served in this process. */
  static int served;

  @Override
  public String name() {
    return "picky";
  }

  @Override
  public String description() {
    return "A bcast for two ranks at most";
  }

  @Override
  public int priority() {
    return 100;
  }

  @Override
  public CollModule open(Team team, Parameters parameters) {
    if (team.rank() == 2) {
      return null;
    }
    open++;
    return new CollModule() {
      @Override
      public List<Rule> rules() {
        return List.of(new Rule(Collective.BCAST, new PairBcast()));
      }

      @Override
      public void close() {
        open--;
      }
    };
  }

  private static final class PairBcast implements PlanAlgorithm {
    @Override
    public String name() {
      return "pair";
    }

    @Override
    public void write(Plan plan, Call call) {
      served++;
      if (call.rank() != call.root()) {
        plan.receive(call.root(), call.output(), call.outputBytes());
      } else if (call.size() == 2) {
        plan.send(1 - call.root(), call.output(), call.outputBytes());
      }
    }
  }
}
