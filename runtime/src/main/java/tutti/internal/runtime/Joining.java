package tutti.internal.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.op.Operand;
import tutti.internal.op.Operation;
import tutti.internal.type.Element;
import tutti.internal.type.Layout;
import tutti.spi.Collective;

/**
 * Makes an intercommunicator. Each group duplicates its communicator, the leaders swap cards that
 * say how to reach their groups, and each tells its group what came of that.
 *
 * <pre>
 * card:    MAGIC | precedence | number of ranks | their context ids | their processes, described
 * verdict: no error | whether this group comes first | the remote card
 *      or: error class | message
 * </pre>
 */
public final class Joining {
  /** How the two leaders talk. */
  public interface Exchange {
    /** Gives bytes to the other leader and returns its own. A {@link Failure} fails the group. */
    byte[] swap(byte[] ours);
  }

  private static final int MAGIC = 0x54757469;
  private static final int HEADER = 3 * Integer.BYTES;

  private Joining() {}

  /**
   * Joins a group to another, in a blocking call that all ranks of both make under the runtime's
   * lock. It throws on all of the group's ranks or none.
   *
   * @param leader the rank of {@code group} that runs the exchange
   * @param precedence not negative; where a merge is tied, the group whose leader gave less is low
   */
  public static Communicator join(
      Instance instance, Communicator group, int leader, int precedence, Exchange exchange) {
    Communicator made = group.home().privateDuplicate(group);
    try {
      byte[] told =
          group.team().rank() == leader ? lead(instance, made, precedence, exchange) : new byte[0];
      ByteBuffer verdict = ByteBuffer.wrap(share(instance, group, leader, told));
      int errorClass = verdict.getInt();
      if (errorClass != ErrorClass.NONE) {
        throw new Failure(errorClass, new String(rest(verdict), UTF_8));
      }
      boolean first = verdict.getInt() != 0;
      verdict.position(verdict.position() + HEADER - Integer.BYTES);
      int[] contexts = new int[verdict.getInt()];
      Arrays.setAll(contexts, rank -> verdict.getInt());
      int[] processes = instance.processes().admit(rest(verdict));
      requireDisjoint(group.team().processes(), processes);
      made.join(new Bridge(made, processes, contexts, first));
      return made;
    } catch (RuntimeException | Error e) {
      made.free();
      throw e;
    }
  }

  private static byte[] lead(
      Instance instance, Communicator made, int precedence, Exchange exchange) {
    try {
      int[] contexts = made.channel().contexts();
      byte[] described = instance.processes().describe(made.team().processes());
      ByteBuffer ours =
          ByteBuffer.allocate(HEADER + Integer.BYTES * contexts.length + described.length);
      ours.putInt(MAGIC).putInt(precedence).putInt(contexts.length);
      Arrays.stream(contexts).forEach(ours::putInt);
      byte[] theirs = exchange.swap(ours.put(described).array());
      if (theirs.length < HEADER || ByteBuffer.wrap(theirs).getInt() != MAGIC) {
        throw new Failure(
            ErrorClass.OTHER,
            "the remote leader sent "
                + theirs.length
                + " bytes that do not describe its group; run one version of Tutti in both");
      }
      return ByteBuffer.allocate(2 * Integer.BYTES + theirs.length)
          .putInt(ErrorClass.NONE)
          .putInt(Arrays.compareUnsigned(ours.array(), theirs) < 0 ? 1 : 0)
          .put(theirs)
          .array();
    } catch (Failure failure) {
      byte[] why = String.valueOf(failure.getMessage()).getBytes(UTF_8);
      int errorClass = failure.errorClass() > 0 ? failure.errorClass() : ErrorClass.OTHER;
      return ByteBuffer.allocate(Integer.BYTES + why.length).putInt(errorClass).put(why).array();
    }
  }

  /** Returns the leader's bytes on every rank. */
  public static byte[] share(Instance instance, Communicator group, int leader, byte[] bytes) {
    ByteBuffer length = ByteBuffer.allocate(Integer.BYTES).putInt(0, bytes.length);
    bcast(instance, group, leader, length.array());
    byte[] shared = group.team().rank() == leader ? bytes : new byte[length.getInt()];
    bcast(instance, group, leader, shared);
    return shared;
  }

  private static void bcast(Instance instance, Communicator group, int leader, byte[] bytes) {
    Operation bcast = instance.operations().take();
    try {
      bind(bcast.output(), bytes, group.team().rank() == leader ? Operand.READ : Operand.WRITE);
      group.prepare(bcast, Collective.BCAST, leader, bytes.length, null);
      bcast.run();
    } finally {
      bcast.dispose();
    }
  }

  private static void requireDisjoint(int[] ours, int[] theirs) {
    BitSet remote = new BitSet();
    Arrays.stream(theirs).forEach(remote::set);
    for (int rank = 0; rank < ours.length; rank++) {
      if (remote.get(ours[rank])) {
        throw new Failure(
            ErrorClass.ARG,
            "rank "
                + rank
                + " of the local group is in the remote group too; join disjoint groups");
      }
    }
  }

  private static void bind(Operand operand, byte[] bytes, int access) {
    operand.bind("the card", bytes, access, bytes.length, 1, Layout.of(Element.BYTE), "BYTE");
  }

  private static byte[] rest(ByteBuffer buffer) {
    byte[] rest = new byte[buffer.remaining()];
    buffer.get(rest);
    return rest;
  }
}
