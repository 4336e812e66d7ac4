package tutti.internal.coll;

import tutti.internal.operation.Driver;
import tutti.internal.operation.Operation;

/** A selected driver as an {@link InterposingModule} sees it. */
final class Interposed implements InterposingModule.Selection, Driver {
  private final SelectionTable.Selected selected;
  private final boolean mayBeTaken;

  Interposed(SelectionTable.Selected selected, boolean mayBeTaken) {
    this.selected = selected;
    this.mayBeTaken = mayBeTaken;
  }

  @Override
  public boolean mayBeTaken() {
    return mayBeTaken;
  }

  @Override
  public void passOn(Operation operation) {
    operation.handTo(this);
  }

  @Override
  public void start(Operation operation) {
    selected.startChecked(operation);
  }

  @Override
  public boolean needsSizeCheck(Operation operation) {
    return selected.needsCheck(operation);
  }

  @Override
  public void checkSize(Operation operation, Runnable next) {
    selected.checkThen(operation, next);
  }
}
