package tutti.tests.launch;

/** The choices of collective components under which a test is repeated. */
public enum Coll {
  /** What a user gets: coll-hcoll where it serves, and coll-base for the rest. */
  DEFAULT,
  BASE;

  public Launch launch(Class<?> mainClass) {
    Launch launch = Launch.of(mainClass);
    return this == BASE ? launch.parameter("coll", "base") : launch;
  }
}
