package tutti.internal.diag;

import tutti.internal.runtime.Instance;
import tutti.internal.runtime.Parley;

/**
 * Carries pieces of reports to rank 0 at Finalize. A piece travels only once rank 0 asks for it, so
 * that rank holds one at a time however large the job. It must ask for every piece, even if it has
 * no more use for them. The caller holds the lock.
 */
public final class Reports {
  private Reports() {}

  /** On any rank but 0: waits until rank 0 has taken this piece, which may be empty. */
  public static void send(Instance instance, byte[] piece) {
    new Parley(instance.world(), 0, 0).swap(piece);
  }

  /** On rank 0: waits for another rank's next piece. */
  public static byte[] receive(Instance instance, int rank) {
    return new Parley(instance.world(), rank, 0).swap(new byte[0]);
  }
}
