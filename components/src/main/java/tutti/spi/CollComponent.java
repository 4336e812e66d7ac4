package tutti.spi;

import org.jspecify.annotations.Nullable;

/** A component that offers collective algorithms. */
public interface CollComponent extends Component {
  /**
   * Tries to serve a new communicator, without communicating. The module is used only if every
   * rank's attempt succeeds; otherwise it is closed.
   *
   * @return the module, or null to vote against. An exception does so too, with one warning.
   */
  @Nullable CollModule open(Team team, Parameters parameters);
}
