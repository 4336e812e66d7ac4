package tutti.tests.launch;

/** Where the suites keep the buffers of their calls. */
public enum Memory {
  HOST,
  DEVICE,
  /** Rank 1 never touches a device, and the others do for most buffers. */
  MIXED;

  static final String PROPERTY = "tests.memory";

  /** The choice of the running job. */
  public static final Memory OF_JOB = valueOf(System.getProperty(PROPERTY, "HOST"));

  /** What that means for this rank. */
  public static final Memory OWN =
      OF_JOB == MIXED && "1".equals(System.getenv("PMIX_RANK")) ? HOST : OF_JOB;
}
