package tutti.internal.base.sim;

/**
 * A breach of the contract of {@link tutti.spi.Plan} or {@link tutti.spi.Call}, or a wrong result.
 */
public final class PlanFault extends AssertionError {
  private static final long serialVersionUID = 1;

  PlanFault(String message) {
    super(message);
  }

  PlanFault(String context, PlanFault cause) {
    super(context + ": " + cause.getMessage(), cause);
  }
}
