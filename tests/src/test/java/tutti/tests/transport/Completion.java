package tutti.tests.transport;

import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static tutti.tests.transport.Port.ANY_TAG;
import static tutti.tests.transport.Port.EXACT;
import static tutti.tests.transport.Port.FEW_SIZES;
import static tutti.tests.transport.Port.awaitMark;
import static tutti.tests.transport.Port.awaitProbe;
import static tutti.tests.transport.Port.inPairs;
import static tutti.tests.transport.Port.mark;
import static tutti.tests.transport.Port.onAll;
import static tutti.tests.transport.Port.pollAWhile;
import static tutti.tests.transport.Port.pollUntil;
import static tutti.tests.transport.Port.pumpUntil;
import static tutti.tests.transport.Port.receive;
import static tutti.tests.transport.Port.send;
import static tutti.tests.transport.Port.tag;
import static tutti.tests.transport.World.NEXT;
import static tutti.tests.transport.World.PREVIOUS;
import static tutti.tests.transport.World.RANK;
import static tutti.tests.transport.World.signal;
import static tutti.tests.transport.World.sleepUntilSignal;
import static tutti.tests.transport.World.takeSignal;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import tutti.tests.launch.Case;

/** When transfers end, and that all of them do. */
final class Completion {
  private Completion() {}

  @Case
  static void aSynchronousSendEndsAtTheMatchAndNotOnArrival() throws Exception {
    inPairs(
        peer -> {
          for (int bytes : FEW_SIZES) {
            Transfer send = send(peer, tag(RANK, 1), Area.of(bytes), true);
            awaitMark(peer);
            pollAWhile();
            assertFalse(send.isDone(), "a send of " + bytes + " bytes ended without a receive");
            mark(peer);
            send.assertSent();
          }
        },
        peer -> {
          for (int bytes : FEW_SIZES) {
            awaitProbe(tag(peer, 1), EXACT, false);
            mark(peer);
            awaitMark(peer);
            receive(peer, 1, bytes).assertReceived(tag(peer, 1), bytes);
          }
        });
  }

  /** The acknowledgement meets a ring without cells or without bytes, and then a held one. */
  @Case
  static void aSynchronousSendEndsThoughTheWayBackIsFull() throws Exception {
    int count = 600;
    for (int filler : new int[] {8, 8000}) {
      inPairs(
          peer -> {
            Transfer empty = send(peer, tag(RANK, 1), Area.of(0), true);
            Transfer large = send(peer, tag(RANK, 2), Area.of(300_000), true);
            pollUntil(() -> takeSignal(peer));
            signal(peer);
            sleepUntilSignal(peer);
            empty.assertSent();
            large.assertSent();
            for (int i = 0; i < count; i++) {
              receive(peer, i, filler).assertReceived(tag(peer, i), filler);
            }
          },
          peer -> {
            awaitProbe(tag(peer, 2), EXACT, false);
            signal(peer);
            sleepUntilSignal(peer);
            List<Transfer> sends = new ArrayList<>();
            for (int i = 0; i < count; i++) {
              sends.add(send(peer, i, filler));
            }
            Transfer empty = receive(peer, 1, 0);
            Transfer large = receive(peer, 2, 300_000);
            pollAWhile();
            signal(peer);
            empty.assertReceived(tag(peer, 1), 0);
            large.assertReceived(tag(peer, 2), 300_000);
            sends.forEach(Transfer::assertSent);
          });
    }
  }

  /** They are so many that flow control over UCX sends some as markers. */
  @Case
  static void smallSendsEndThoughTheReceiverDoesNotPoll() throws Exception {
    int rounds = 75;
    int perRound = 8;
    for (int bytes : new int[] {0, 1}) {
      inPairs(
          peer -> {
            for (int round = 0; round < rounds; round++) {
              for (int i = 0; i < perRound; i++) {
                send(peer, i, bytes).assertSent();
              }
              signal(peer);
              awaitMark(peer);
            }
          },
          peer -> {
            for (int round = 0; round < rounds; round++) {
              sleepUntilSignal(peer);
              for (int i = 0; i < perRound; i++) {
                receive(peer, i, bytes).assertReceived(tag(peer, i), bytes);
              }
              mark(peer);
            }
          });
    }
  }

  @Case
  static void ranksMayAllSendMuchBeforeAnyReceives() throws Exception {
    int count = 2000;
    onAll(
        () -> {
          for (int i = 0; i < count; i++) {
            send(NEXT, i, i * 37 % 8256).assertSent();
          }
          for (int i = 0; i < count; i++) {
            receive(PREVIOUS, tag(PREVIOUS, 0), ANY_TAG, Area.of(8255))
                .assertReceived(tag(PREVIOUS, i), i * 37 % 8256);
          }
        });
  }

  @Case
  static void thousandsOfTransfersInFlight() throws Exception {
    int count = 4000;
    IntUnaryOperator size = i -> i % 200 == 0 ? 70_000 : i % 300;
    onAll(
        () -> {
          Transfer[] receives = new Transfer[count];
          for (int i = count - 1; i >= 0; i -= 2) {
            receives[i] = receive(PREVIOUS, i, size.applyAsInt(i));
          }
          List<Transfer> sends = new ArrayList<>();
          for (int i = 0; i < count; i++) {
            sends.add(send(NEXT, tag(RANK, i), Area.of(size.applyAsInt(i)), i % 3 != 0));
          }
          receives[count - 1].awaitTag();
          for (int i = count - 2; i >= 0; i -= 2) {
            receives[i] = receive(PREVIOUS, i, size.applyAsInt(i));
          }
          for (int i = 0; i < count; i++) {
            receives[i].assertReceived(tag(PREVIOUS, i), size.applyAsInt(i));
          }
          sends.forEach(Transfer::assertSent);
        });
  }

  /** Each side's peer polls, so its signal says that the pumps have moved everything. */
  @Case
  static void pumpingMovesBytesAndLeavesListenersToAPoll() throws Exception {
    for (boolean pumpsSends : new boolean[] {true, false}) {
      inPairs(
          peer -> {
            awaitMark(peer);
            List<Transfer> sends = new ArrayList<>();
            for (int bytes : FEW_SIZES) {
              sends.add(send(peer, tag(RANK, bytes), Area.of(bytes), true));
            }
            if (pumpsSends) {
              pumpUntil(() -> takeSignal(peer));
              assertTrue(sends.stream().noneMatch(Transfer::isDone));
            }
            sends.forEach(Transfer::assertSent);
            if (!pumpsSends) {
              signal(peer);
            }
          },
          peer -> {
            List<Transfer> receives = new ArrayList<>();
            for (int bytes : FEW_SIZES) {
              receives.add(receive(peer, bytes, bytes));
            }
            mark(peer);
            if (!pumpsSends) {
              pumpUntil(() -> takeSignal(peer));
            }
            for (int i = 0; i < FEW_SIZES.length; i++) {
              receives.get(i).assertReceived(tag(peer, FEW_SIZES[i]), FEW_SIZES[i]);
            }
            if (pumpsSends) {
              signal(peer);
            }
          });
    }
  }
}
