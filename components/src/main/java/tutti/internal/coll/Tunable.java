package tutti.internal.coll;

import java.util.List;
import tutti.spi.CollModule;
import tutti.spi.Rule;

/** A module that has more algorithms than its own rules choose, for a tuning file to name. */
public interface Tunable extends CollModule {
  /** Returns one rule for each algorithm of each collective, covering all that it can serve. */
  List<Rule> candidates();

  /** Returns the rules that the user forced, which hold even where a tuning file names others. */
  default List<Rule> forced() {
    return List.of();
  }
}
