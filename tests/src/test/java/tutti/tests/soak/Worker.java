package tutti.tests.soak;

import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import mpi.Intracomm;
import mpi.MPIException;

/** One thread's traffic: rounds of overlapping calls, on communicators that come and go. */
final class Worker {
  private static final int MOST_AT_ONCE = 8;

  private final Intracomm home;
  private final Watchdog watchdog;
  private final Consumer<IntBuffer> fault;

  /** Rolls alike on all ranks, so no roll may depend on the rank or on a communicator's size. */
  private final SplittableRandom dice;

  /** Rolls what ranks need not agree on: where buffers lie, and the order and way of waiting. */
  private final SplittableRandom own;

  private long checked;

  Worker(Intracomm home, SplittableRandom dice, Watchdog watchdog, Consumer<IntBuffer> fault)
      throws MPIException {
    this.home = home;
    this.dice = dice;
    this.watchdog = watchdog;
    this.fault = fault;
    own = new SplittableRandom(dice.nextLong() + home.getRank());
  }

  void run(int rounds) {
    try {
      for (int round = 0; round < rounds; round++) {
        runRound();
      }
      watchdog.begin("done with the epoch");
    } catch (MPIException | RuntimeException | Error e) {
      watchdog.fail(e);
    }
  }

  /** Frees the worker's communicator, and returns how many results it has checked. */
  long retire() throws MPIException {
    home.free();
    return checked;
  }

  private void runRound() throws MPIException {
    watchdog.begin("making a communicator");
    Intracomm fresh = derive();
    List<Exchange> open = new ArrayList<>();
    for (int tag = dice.nextInt(MOST_AT_ONCE); tag >= 0; tag--) {
      Exchange exchange = new Exchange(dice.nextBoolean() ? home : fresh, tag, dice, own);
      watchdog.begin(exchange);
      exchange.start();
      open.add(exchange);
    }
    // Calls in flight keep a freed communicator alive.
    boolean freeEarly = own.nextBoolean();
    if (freeEarly) {
      fresh.free();
    }
    while (!open.isEmpty()) {
      Exchange exchange = open.remove(own.nextInt(open.size()));
      watchdog.begin(exchange);
      exchange.await(own.nextBoolean());
      fault.accept(exchange.received());
      exchange.check();
      checked++;
    }
    if (!freeEarly) {
      fresh.free();
    }
  }

  private Intracomm derive() throws MPIException {
    return switch (dice.nextInt(4)) {
      case 0 -> home.dup();
      case 1 -> {
        Intracomm copy = home.iDup();
        copy.getRequest().waitFor();
        yield copy;
      }
      default -> split();
    };
  }

  /** Splits into up to three teams of any size, each in reverse order. */
  private Intracomm split() throws MPIException {
    int[] colours = dice.ints(home.getSize(), 0, 1 + dice.nextInt(3)).toArray();
    int rank = home.getRank();
    Intracomm team = home.split(colours[rank], -rank);
    int size = 0;
    int place = 0;
    for (int other = 0; other < colours.length; other++) {
      if (colours[other] == colours[rank]) {
        size++;
        place += other > rank ? 1 : 0;
      }
    }
    if (team.getSize() != size || team.getRank() != place) {
      throw new AssertionError(
          "wrong result: split gave rank %d of %d, not %d of %d"
              .formatted(team.getRank(), team.getSize(), place, size));
    }
    return team;
  }
}
