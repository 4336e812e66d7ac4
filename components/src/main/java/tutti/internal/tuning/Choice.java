package tutti.internal.tuning;

import java.util.Locale;

/** One module's algorithm, by names in which letter case does not matter. */
public record Choice(String module, String algorithm) {
  public Choice {
    module = module.toLowerCase(Locale.ROOT);
    algorithm = algorithm.toLowerCase(Locale.ROOT);
  }

  @Override
  public String toString() {
    return module + " " + algorithm;
  }
}
