package tutti.internal.coll;

import tutti.internal.operation.Operation;
import tutti.spi.CollModule;
import tutti.spi.Collective;

/**
 * A module whose ranks agree for each call whether to take it, since no rule can tell. Every call
 * of the communicator goes through it, so that those which it passes on keep their order.
 */
public interface InterposingModule extends CollModule {
  /** What the other modules' rules have selected for a call. */
  interface Selection {
    /** Returns false if the call must end in {@link #passOn}. */
    boolean mayBeTaken();

    /** Opens the operands on the host, and starts the selected algorithm. */
    void passOn(Operation operation);

    /** Returns whether a rank with a smaller call would not join what this one does next. */
    boolean needsSizeCheck(Operation operation);

    /**
     * Compares the ranks' sizes, and then runs {@code next}. If the operation is not {@linkplain
     * tutti.internal.operation.CollectiveState#isAgreed agreed} by then, that must finish it.
     */
    void checkSize(Operation operation, Runnable next);
  }

  /**
   * Gives it the tables through which it can run collectives, once all ranks have opened it.
   *
   * @param others what serves each call without this module
   * @param plans the fallback's rules alone
   */
  void connect(SelectionTable others, SelectionTable.ModuleRules plans);

  /**
   * Tells it, before its first call, that its communicator is the duplicate which a persistent
   * collective has to itself. All ranks do so in the same order.
   *
   * @param parent the module of the communicator that was duplicated
   */
  void servePersistent(InterposingModule parent);

  /** Starts a call, whose operands are unopened. */
  void start(Operation operation, Selection selection);

  /** Returns whether a call of this size starts an agreement that an empty call might skip. */
  boolean agreesBySize(Collective collective, long bytes);

  /** Returns a line for {@code coll_verbose} on which calls it may take. */
  String describe();
}
