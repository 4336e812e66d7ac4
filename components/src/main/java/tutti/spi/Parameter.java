package tutti.spi;

import java.util.List;

/**
 * A named, typed setting. A collective component's names start with {@code coll_<component>_}, and
 * ranks check at start-up that they agree on their values.
 *
 * @param <T> the type of its value
 */
public final class Parameter<T> {
  private final String name;
  private final T defaultValue;
  private final String help;

  private Parameter(String name, T defaultValue, String help) {
    this.name = name;
    this.defaultValue = defaultValue;
    this.help = help;
  }

  /** Declares a switch. */
  public static Parameter<Boolean> flag(String name, boolean defaultValue, String help) {
    return new Parameter<>(name, defaultValue, help);
  }

  /** Declares a whole number from {@code min} to {@code max}. */
  public static Parameter<Integer> integer(
      String name, int defaultValue, int min, int max, String help) {
    return new Parameter<>(name, defaultValue, help);
  }

  /** Declares a number of bytes from {@code min} to {@code max}, written like {@code 64k}. */
  public static Parameter<Long> size(
      String name, long defaultValue, long min, long max, String help) {
    return new Parameter<>(name, defaultValue, help);
  }

  /** Declares a choice among lower-case words, of which the first is the default. */
  public static Parameter<String> choice(String name, List<String> choices, String help) {
    return new Parameter<>(name, choices.get(0), help);
  }

  /** Declares free text. */
  public static Parameter<String> text(String name, String defaultValue, String help) {
    return new Parameter<>(name, defaultValue, help);
  }

  /** Returns the name, without the {@code tutti.} of its system property. */
  public String name() {
    return name;
  }

  /** Returns the value that holds where no source sets one. */
  public T defaultValue() {
    return defaultValue;
  }

  /** Returns one or two sentences on what the parameter does. */
  public String help() {
    return help;
  }
}
