package tutti.internal.hcoll.sim;

/** Some bytes at a position in a plan. */
record Range(long at, long bytes) {
  static final Range EMPTY = new Range(0, 0);
}
