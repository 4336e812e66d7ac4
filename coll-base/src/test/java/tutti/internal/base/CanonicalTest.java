package tutti.internal.base;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertThrows;
import static org.testng.Assert.assertTrue;

import java.util.List;
import java.util.Map;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.internal.base.sim.Operation;
import tutti.internal.base.sim.PlanFault;
import tutti.internal.base.sim.Scenario;
import tutti.internal.base.sim.Simulation;
import tutti.internal.param.Settings;
import tutti.spi.Collective;
import tutti.spi.OpClass;
import tutti.spi.Rule;

/**
 * Which algorithms follow the canonical tree. The operation hashes its operands, so a result stands
 * for the whole expression that made it.
 */
public class CanonicalTest {
  @DataProvider
  public Object[] reductions() {
    return Variant.all().stream().filter(v -> Scenario.reduces(v.collective())).toArray();
  }

  @Test(dataProvider = "reductions")
  public void followsTheTreeIfAndOnlyIfItSaysSo(Variant variant) {
    if (BaseAlgorithm.isCanonical(variant.collective(), variant.name())) {
      checkTrees(variant);
    } else {
      assertThrows(PlanFault.class, () -> checkTrees(variant));
    }
  }

  private static void checkTrees(Variant variant) {
    BaseAlgorithm algorithm = variant.algorithm();
    Collective collective = variant.collective();
    for (int size = 1; size <= 33; size++) {
      for (int root = 0; root < (collective == Collective.REDUCE ? size : 1); root++) {
        for (int count : new int[] {1, 9}) {
          Simulation.checkCanonical(
              algorithm,
              new Scenario(collective, size, root, count, false, Operation.ROUNDING, false));
        }
      }
    }
  }

  @Test
  public void canonicalRulesServeEveryReductionWhateverIsForced() {
    Settings forcing = Settings.of(Map.of("coll_base_allreduce_algorithm", "ring"));
    for (int size : new int[] {1, 2, 3, 4, 17, 200, 1 << 16}) {
      List<Rule> rules = new BaseComponent().canonicalRules(size, forcing);
      for (Collective collective : Collective.values()) {
        assertEquals(
            rules.stream()
                .filter(rule -> rule.collective() == collective && rule.ops() == OpClass.ANY)
                .anyMatch(rule -> rule.minBytes() == 0 && rule.maxBytes() == Long.MAX_VALUE),
            Scenario.reduces(collective),
            collective + " on " + size);
      }
      for (Rule rule : rules) {
        assertTrue(BaseAlgorithm.isCanonical(rule.collective(), rule.algorithm().name()));
      }
    }
  }
}
