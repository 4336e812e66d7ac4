package tutti.internal.diag.buffers;

import org.jspecify.annotations.Nullable;
import tutti.internal.diag.Words;
import tutti.internal.file.Access;
import tutti.internal.op.Driver;
import tutti.internal.op.Footprint;
import tutti.internal.op.Operation;
import tutti.internal.op.Site;
import tutti.internal.runtime.BufferedSends;
import tutti.internal.runtime.Messaging;

/** An operation from its start until the program completes it. */
final class Flight {
  /** What an operation does, as far as the checks care. */
  enum Kind {
    SEND,
    BUFFERED_SEND,
    RECEIVE,
    CLAIMED_RECEIVE,
    /** Touches no buffer, as with {@code PROC_NULL}. */
    NOTHING,
    FILE,
    WINDOW,
    COLLECTIVE;

    static Kind of(Operation operation) {
      Driver driver = operation.driver();
      if (driver instanceof Messaging messaging) {
        return switch (messaging) {
          case SEND, SYNCHRONOUS_SEND -> SEND;
          case RECEIVE -> RECEIVE;
          case RECEIVE_CLAIMED -> CLAIMED_RECEIVE;
          case NOBODY -> NOTHING;
        };
      } else if (driver instanceof BufferedSends) {
        return BUFFERED_SEND;
      } else if (driver instanceof Access) {
        return FILE;
      }
      return driver instanceof tutti.internal.window.Access ? WINDOW : COLLECTIVE;
    }

    boolean sends() {
      return this == SEND || this == BUFFERED_SEND;
    }
  }

  final Operation operation;
  final Kind kind;
  final Site site;
  final boolean persistent;

  /** Its place among this rank's flights and claims. */
  final long serial;

  /** Whether a request stands for it, and not a call that another thread is blocked in. */
  final boolean requested;

  /** What the program must leave unchanged. */
  @Nullable Seal seal;

  /** What no other operation may write. */
  @Nullable Footprint room;

  /** Whether the program has freed its request. */
  boolean freed;

  Flight(
      Operation operation,
      Kind kind,
      Site site,
      long serial,
      boolean requested,
      boolean persistent) {
    this.operation = operation;
    this.kind = kind;
    this.site = site;
    this.serial = serial;
    this.requested = requested;
    this.persistent = persistent;
  }

  /** Returns "iRecv at Solver.java:88". */
  String origin() {
    return origin(String.valueOf(operation.call()), site, persistent);
  }

  static String origin(String call, Site site, boolean persistent) {
    return call + (persistent ? " request started at " : " at ") + Words.safe(site.toString());
  }
}
