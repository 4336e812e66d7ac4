package tutti.spi;

/**
 * Offers an algorithm for some calls. A rule can name only what is equal on every rank, so all
 * ranks choose alike.
 *
 * @param collective the collective served
 * @param minBytes the least {@link Call#bytes} served
 * @param maxBytes the greatest {@link Call#bytes} served
 * @param ops the widest class of operation served; ignored where the collective reduces nothing
 * @param algorithm what runs such calls
 */
public record Rule(
    Collective collective, long minBytes, long maxBytes, OpClass ops, Algorithm algorithm) {
  /** Checks that the range holds at least one size. */
  public Rule {
    if (minBytes < 0 || maxBytes < minBytes) {
      throw new IllegalArgumentException(
          "the rule for " + collective + " has no size in " + minBytes + " to " + maxBytes);
    }
  }

  /** Offers the algorithm for every call of the collective. */
  public Rule(Collective collective, Algorithm algorithm) {
    this(collective, 0, Long.MAX_VALUE, OpClass.ANY, algorithm);
  }
}
