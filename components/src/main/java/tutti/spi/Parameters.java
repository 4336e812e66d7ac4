package tutti.spi;

/** The values that the user gave to parameters. */
public interface Parameters {
  /** Returns a parameter's value from the strongest source that sets it, or else its default. */
  <T> T get(Parameter<T> parameter);
}
