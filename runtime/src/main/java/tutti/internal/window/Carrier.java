package tutti.internal.window;

import java.util.ArrayList;
import java.util.List;
import tutti.internal.Failure;
import tutti.internal.op.Poller;
import tutti.internal.pml.Fabric;

/** A window's puts and gets of single runs between hosts, which the fabric carries in place. */
final class Carrier implements Poller {
  private final Window window;
  private final Fabric fabric;
  private final long exposed;
  private final List<Target> busy = new ArrayList<>();

  /** Takes over memory that the fabric exposes, or 0. */
  Carrier(Window window, Fabric fabric, long exposed) {
    this.window = window;
    this.fabric = fabric;
    this.exposed = exposed;
    window.progress.register(this);
  }

  long reach(int process, byte[] key) {
    return fabric.reach(process, key);
  }

  void start(Access access, Target target, boolean puts, long mine, long offset, long bytes) {
    access.transfer = fabric.start(target.remote, puts, mine, target.base + offset, bytes);
    if (target.carried.isEmpty()) {
      busy.add(target);
    }
    target.carried.addLast(access);
  }

  @Override
  public boolean poll() {
    boolean moved = false;
    for (int i = busy.size() - 1; i >= 0; i--) {
      Target target = busy.get(i);
      while (!target.carried.isEmpty() && finishOldest(target)) {
        moved = true;
      }
      if (target.carried.isEmpty()) {
        busy.remove(i);
      }
    }
    return moved;
  }

  private boolean finishOldest(Target target) {
    Failure failure = null;
    try {
      if (!fabric.hasFinished(target.carried.getFirst().transfer)) {
        return false;
      }
    } catch (Failure thrown) {
      failure = thrown;
    }
    target.carried.removeFirst().finish(failure);
    return true;
  }

  /** Lets go of the fabric, once every rank's accesses have finished. */
  void close() {
    window.progress.unregister(this);
    for (Target target : window.targets) {
      fabric.forget(target.remote);
    }
    fabric.withdraw(exposed);
  }
}
