package tutti.internal.base.sim;

import java.util.Arrays;

/** One rank's memory, which knows what may be done to each byte. A value of 0 is uninitialised. */
final class Bytes {
  enum Access {
    READ,
    WRITE,
    SEND,
    RECEIVE
  }

  private static final int READABLE = 1;
  private static final int WRITABLE = 2;
  private static final int SENDING = 4;
  private static final int RECEIVING = 8;

  final long[] values;
  private final byte[] states;

  Bytes(long size) {
    values = new long[Math.toIntExact(size)];
    states = new byte[values.length];
  }

  void allow(long position, long bytes, boolean writable) {
    int state = writable ? READABLE | WRITABLE : READABLE;
    Arrays.fill(states, (int) position, (int) (position + bytes), (byte) state);
  }

  /** Checks an access. Sends may share bytes with each other, and with nothing else. */
  void touch(int position, int bytes, Access access) {
    boolean writes = access == Access.WRITE || access == Access.RECEIVE;
    for (int at = position; at < position + bytes; at++) {
      int state = at >= 0 && at < states.length ? states[at] : 0;
      if (state == 0) {
        throw new PlanFault("touches byte " + at + ", outside its blocks");
      } else if ((state & RECEIVING) != 0) {
        throw new PlanFault("touches byte " + at + ", which a receive owns");
      } else if ((state & SENDING) != 0 && access != Access.SEND) {
        throw new PlanFault("touches byte " + at + ", which a send owns");
      } else if (writes && (state & WRITABLE) == 0) {
        throw new PlanFault("writes to the input at byte " + at);
      } else if (!writes && values[at] == 0) {
        throw new PlanFault("reads uninitialised byte " + at);
      } else if (access == Access.SEND || access == Access.RECEIVE) {
        states[at] = (byte) (state | (writes ? RECEIVING : SENDING));
      }
    }
  }

  /** Takes bytes back from the transfers that own them. */
  void release(int position, int bytes) {
    for (int at = position; at < position + bytes; at++) {
      states[at] &= READABLE | WRITABLE;
    }
  }
}
