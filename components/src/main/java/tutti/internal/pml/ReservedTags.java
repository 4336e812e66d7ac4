package tutti.internal.pml;

import tutti.spi.Collective;

/**
 * Every tag and bit that the runtime reserves. {@link CommEndpoint} shows where a tag lies among
 * the transport's 64 bits. All these messages have {@link #INTERNAL_BIT}, so the program keeps the
 * whole range of tags.
 *
 * <pre>
 * on a communicator's context, by bits 30 and 29 of the tag:
 *   00  a collective: kind (3 bits) | sequence number (26 bits)
 *   01  two leaders: the program's tag; on a window's communicator, WINDOW_DATA
 *   1x  createGroup: the program's tag; between two groups, INTERCOMM_BIT and one of the above
 * on the bootstrap context, which is idle after Init and the same in every job:
 *   LEAK_CHECK and the tags above it
 * </pre>
 */
public final class ReservedTags {
  /** The bit of the transport's tag that is set in the runtime's messages, and in no others. */
  public static final long INTERNAL_BIT = 1L << 63;

  /** Set in internal messages between the two groups of an intercommunicator. */
  static final long INTERCOMM_BIT = 1L << 62;

  /** The context on which the predefined communicators are created. */
  public static final int BOOTSTRAP_CONTEXT = 0;

  /** A collective's sequence number wraps here. Above it is the kind of message, 0 for data. */
  public static final int SEQUENCE_LIMIT = 1 << 26;

  private static final int LEADERS = 1 << 29;

  /** The bits that differ between the tags of {@link #leaders}. */
  public static final int LEADERS_BITS = LEADERS - 1;

  /** The data that follows a window's active message. No leaders talk on its communicator. */
  public static final int WINDOW_DATA = LEADERS;

  /** Marks the tag of {@code createGroup}. */
  public static final int CREATE_GROUP = 1 << 30;

  /** The number of tags, from each of the next three on, that tell kinds of messages apart. */
  public static final int KINDS = 1 << 8;

  /** The leak check in Finalize. Each of its rounds takes the next {@link #KINDS} tags. */
  public static final int LEAK_CHECK = 0x7fff_e000;

  /** The end of NCCL communicators. These messages may never be received. */
  public static final int NCCL = 0x7fff_fc00;

  /** The partial reports of a job that fails. These messages may never be received. */
  public static final int PARTIAL_REPORT = 0x7fff_f000;

  /** The hang detector. These messages may never be received. */
  public static final int HANG = 0x7fff_fe00;

  /** The agreement that freed context ids can be used again. */
  public static final int FREED_CONTEXTS = 0x7fff_fd00;

  /** The transport's whole tag for {@link ActiveMessages}, which may never be received. */
  static final long ACTIVE_MESSAGE = INTERNAL_BIT | 0x7fff_ff00L << CommEndpoint.TAG_SHIFT;

  /** Tells a connected job that the sender is in Finalize. */
  public static final int FINALIZE = Integer.MAX_VALUE;

  private ReservedTags() {}

  /** Returns the tag of two leaders for the program's tag. Negative ones share one of their own. */
  public static int leaders(int tag) {
    return LEADERS | (tag < 0 ? LEADERS_BITS : tag % LEADERS_BITS);
  }

  /** Returns the tag of the notice that says why the next message of a plan is empty. */
  public static int notice(int sequence) {
    return sequence ^ SEQUENCE_LIMIT;
  }

  /** Returns the tag on which ranks compare sizes. A plan may nest a reduction and a broadcast. */
  public static int agreement(int sequence, Collective collective) {
    return sequence ^ (collective == Collective.BCAST ? 2 : 4) * SEQUENCE_LIMIT;
  }

  /** Returns the tag on which a rank tells others not to skip a persistent run's exchange. */
  public static int exchangeRequest(int sequence) {
    return sequence ^ 6 * SEQUENCE_LIMIT;
  }

  /** Returns the tag that ends an {@link #agreement} early. */
  public static int veto(int sequence, Collective collective) {
    return agreement(sequence, collective) ^ SEQUENCE_LIMIT;
  }
}
