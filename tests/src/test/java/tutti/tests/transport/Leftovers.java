package tutti.tests.transport;

import static org.testng.Assert.assertTrue;
import static tutti.tests.transport.Port.FEW_SIZES;
import static tutti.tests.transport.Port.awaitMark;
import static tutti.tests.transport.Port.locked;
import static tutti.tests.transport.Port.mark;
import static tutti.tests.transport.Port.receive;
import static tutti.tests.transport.Port.receiveFromAny;
import static tutti.tests.transport.Port.send;
import static tutti.tests.transport.Port.tag;
import static tutti.tests.transport.World.RANK;
import static tutti.tests.transport.World.SIZE;

import java.util.ArrayList;
import java.util.List;
import mpi.MPI;

/** A program that calls Finalize with receives posted and messages unreceived, from every rank. */
final class Leftovers {
  static final String DONE = "all receives were cancelled";

  private Leftovers() {}

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    List<Transfer> receives = new ArrayList<>();
    locked(
        () -> {
          for (int peer = 0; peer < SIZE; peer++) {
            receives.add(receive(peer, 1, 100));
            receives.add(receiveFromAny(2, 100_000));
            receives.add(receive(peer, 2, 100));
            for (int bytes : FEW_SIZES) {
              send(peer, tag(RANK, 3), Area.of(bytes), false);
              send(peer, tag(RANK, 4), Area.of(bytes), true);
            }
            mark(peer);
          }
          for (int peer = 0; peer < SIZE; peer++) {
            awaitMark(peer);
          }
          // These are held back, so that most arrive during Finalize.
          for (int i = 0; i < 1000; i++) {
            send(i % SIZE, 5, 8000);
          }
        });
    MPI.Finalize();
    for (Transfer receive : receives) {
      assertTrue(receive.isDone(), "a receive was left posted");
      receive.assertCancelled();
    }
    System.out.println(DONE);
  }
}
