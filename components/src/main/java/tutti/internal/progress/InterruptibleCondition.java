package tutti.internal.progress;

import java.util.function.BooleanSupplier;

/** A condition of {@link Waiting#advanceUntil} whose thread an interrupt wakes too. */
public interface InterruptibleCondition extends BooleanSupplier {
  /** Returns whether the condition will hold at some time, even if no message comes. */
  boolean hasDeadline();
}
