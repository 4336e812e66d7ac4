package org.example.star;

import java.util.List;
import tutti.spi.Call;
import tutti.spi.CollComponent;
import tutti.spi.CollModule;
import tutti.spi.Collective;
import tutti.spi.OpClass;
import tutti.spi.Parameter;
import tutti.spi.Parameters;
import tutti.spi.Plan;
import tutti.spi.PlanAlgorithm;
import tutti.spi.Rule;
import tutti.spi.Team;

/** Replaces bcast with a star: the root sends to every rank itself. */
public final class Star implements CollComponent {
  private static final Parameter<Long> MAX_SIZE =
      Parameter.size(
          "coll_star_max_size",
          1L << 20,
          0,
          Long.MAX_VALUE,
          "The largest bcast that star serves. Larger ones go to the next component.");

  @Override
  public String name() {
    return "star";
  }

  @Override
  public String description() {
    return "A bcast in which the root sends to every rank";
  }

  /** Outranks both of Tutti's own components. */
  @Override
  public int priority() {
    return 100;
  }

  @Override
  public List<Parameter<?>> parameters() {
    return List.of(MAX_SIZE);
  }

  @Override
  public CollModule open(Team team, Parameters parameters) {
    Rule rule = new Rule(Collective.BCAST, 0, parameters.get(MAX_SIZE), OpClass.ANY, new Bcast());
    return () -> List.of(rule);
  }

  /** One plan serves blocking and non-blocking calls, every datatype and every kind of buffer. */
  private static final class Bcast implements PlanAlgorithm {
    @Override
    public String name() {
      return "linear";
    }

    @Override
    public void write(Plan plan, Call call) {
      if (call.rank() != call.root()) {
        plan.receive(call.root(), call.output(), call.outputBytes());
        return;
      }
      for (int peer = 0; peer < call.size(); peer++) {
        if (peer != call.root()) {
          plan.send(peer, call.output(), call.outputBytes());
        }
      }
    }
  }
}
