package tutti.internal.testjob;

import java.io.Serializable;

/** What the test JVM learns about a job. The serializable events are messages from a rank. */
sealed interface Event {
  /** The rank's framework has started. The rank waits for {@link Start}. */
  record Ready() implements Event, Serializable {}

  /** A line that the rank wrote to {@code System.out} or {@code System.err}. */
  record Printed(int rank, boolean toErr, String line) implements Event, Serializable {}

  record Failed(int rank, ThrowableCopy thrown) implements Event, Serializable {}

  record Skipped(int rank, String reason) implements Event, Serializable {}

  /** The test and its tear-down have ended on the rank. */
  record Finished(int rank) implements Event, Serializable {}

  /** The rank's last message for a test. Unless the leftover is empty, it can run no other. */
  record Idle(int rank, String leftover) implements Event, Serializable {}

  record Connected(Connection connection) implements Event {}

  record Disconnected() implements Event {}

  /** A line from the launcher, or from a rank's descriptors, where Tutti explains a job's end. */
  record LauncherPrinted(String line) implements Event {}

  /** The launcher has exited, and all its output has been read. */
  record Exited(int status) implements Event {}
}
