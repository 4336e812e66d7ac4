package tutti.spi;

/** A stateless algorithm that describes its steps and leaves running them to the framework. */
public interface PlanAlgorithm extends Algorithm {
  /** Writes this rank's steps. It runs for each call, so it should allocate nothing. */
  void write(Plan plan, Call call);
}
