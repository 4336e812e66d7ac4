package tutti.internal.base;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import tutti.internal.base.sim.Scenario;
import tutti.internal.param.Settings;
import tutti.spi.Collective;

/** An algorithm with one choice of its parameters. */
record Variant(Collective collective, String name, Map<String, String> settings) {
  /** Returns every algorithm with the default parameters. */
  static List<Variant> defaults() {
    List<Variant> variants = new ArrayList<>();
    for (Collective collective : Collective.values()) {
      for (String name : BaseAlgorithm.names(collective)) {
        variants.add(new Variant(collective, name, Map.of()));
      }
    }
    return variants;
  }

  /** Returns every algorithm with the defaults, and with other values of what it reads. */
  static List<Variant> all() {
    List<Variant> variants = defaults();
    for (Variant variant : defaults()) {
      if (Scenario.reduces(variant.collective)) {
        variants.addAll(variant.with("reduction_segment_size", "2", "20"));
      }
      variants.addAll(
          switch (variant.name) {
            case "dissemination" -> variant.with("barrier_radix", "3", "4", "7", "64");
            case "knomial" -> variant.with("bcast_radix", "2", "3", "7", "64");
            case "pipeline" -> variant.with("bcast_segment_size", "1", "4", "32");
            case "linear", "windowed" -> variant.with("window", "1", "5");
            default -> List.of();
          });
    }
    return variants;
  }

  BaseAlgorithm algorithm() {
    return new BaseAlgorithm(collective, name, Settings.of(settings));
  }

  private List<Variant> with(String parameter, String... values) {
    return Arrays.stream(values)
        .map(value -> new Variant(collective, name, Map.of("coll_base_" + parameter, value)))
        .toList();
  }
}
