package tutti.internal.testjob;

import java.io.Serializable;

/** The test JVM's message that every rank is ready to run the test of the last {@link Request}. */
record Start() implements Serializable {}
