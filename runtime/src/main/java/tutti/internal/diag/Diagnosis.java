package tutti.internal.diag;

import tutti.internal.runtime.Instance;

/** Starts the tools that the parameters ask for. */
public final class Diagnosis {
  private Diagnosis() {}

  /** Runs as Init's last step. */
  public static void start(Instance instance) {
    instance.progress().enterLocally();
    try {
      startTools(instance);
    } finally {
      instance.progress().leave();
    }
  }

  private static void startTools(Instance instance) {}
}
