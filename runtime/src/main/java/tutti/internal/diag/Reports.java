package tutti.internal.diag;

import tutti.internal.runtime.Instance;
import tutti.internal.runtime.Parley;

/**
 * Carries pieces of reports to one rank at Finalize. A piece travels only once that rank asks for
 * it, so it holds one at a time however large the job. It must ask for every piece, even if it has
 * no more use for them. The caller holds the lock.
 */
public final class Reports {
  private Reports() {}

  /** Returns the line to another rank on which pieces travel. One told on it goes unasked. */
  public static Parley with(Instance instance, int rank) {
    return new Parley(instance.world(), rank, 0);
  }

  /** Sends a piece, which may be empty, once another rank asks for it. */
  public static void send(Instance instance, int rank, byte[] piece) {
    Parley parley = with(instance, rank);
    parley.hear();
    parley.tell(piece);
  }

  /** Waits for another rank's next piece. */
  public static byte[] receive(Instance instance, int rank) {
    Parley parley = with(instance, rank);
    parley.tell(new byte[0]);
    return parley.hear();
  }
}
