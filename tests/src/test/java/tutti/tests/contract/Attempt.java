package tutti.tests.contract;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;
import tutti.spi.Collective;
import tutti.tests.launch.Memory;

/** One rank's part in a {@link Trial}: it prepares buffers, makes the call and checks them. */
public abstract class Attempt {
  private static final int LARGEST_SMALL_ITEM = 6;
  private static final int LARGEST_WHOLE_ITEM = 4096;

  final Trial trial;
  final int rank;
  final int size;
  final int root;

  /** Dice that fall alike on all ranks of the communicator. */
  final Dice common;

  /** Dice for what ranks may do differently. */
  final Dice own;

  /** Every block holds a multiple of this many scalars, so items of that size fit all of them. */
  final int grain;

  /**
   * Whether all ranks keep to predefined types. One rank's gaps take a call off a device's paths.
   */
  private final boolean plain;

  private final Intracomm comm;
  private final List<Area> areas = new ArrayList<>();
  private final List<Shape> shapes = new ArrayList<>();

  Attempt(Trial trial, Intracomm comm, Dice dice) throws MPIException {
    this.trial = trial;
    this.comm = comm;
    rank = comm.getRank();
    size = comm.getSize();
    common = dice.fork("common");
    own = dice.fork("own").fork(rank);
    root = common.below(size);
    grain = chooseGrain();
    plain = Memory.OF_JOB != Memory.HOST && !common.fork("plain").oneIn(3);
  }

  static Attempt of(Trial trial, Intracomm comm, Dice dice) throws MPIException {
    return trial.operator() == null
        ? new Movement(trial, comm, dice)
        : new Reduction(trial, comm, dice);
  }

  /** Returns a non-blocking call with blocks of about so many bytes. The seed decides the rest. */
  public static Attempt nonBlocking(Collective collective, int bytes, Intracomm comm, long seed)
      throws MPIException {
    return sized(collective, Form.NONBLOCKING_OBJECT, bytes, comm, seed);
  }

  /** Does as {@link #nonBlocking} for a persistent call. */
  public static Attempt persistent(Collective collective, int bytes, Intracomm comm, long seed)
      throws MPIException {
    return sized(collective, Form.PERSISTENT, bytes, comm, seed);
  }

  private static Attempt sized(
      Collective collective, Form form, int bytes, Intracomm comm, long seed) throws MPIException {
    Dice dice = new Dice(seed);
    return of(Trials.sized(collective, form, bytes, 0, dice), comm, dice);
  }

  public final boolean hasUserOperation() {
    return trial.operator() != null && trial.operator().isUser();
  }

  private int chooseGrain() {
    int elements = trial.elements();
    if (trial.blocksDiffer() || elements == 0) {
      return 1 + common.below(LARGEST_SMALL_ITEM);
    }
    if (elements <= LARGEST_WHOLE_ITEM && common.oneIn(3)) {
      return elements;
    }
    return common.pick(
        IntStream.rangeClosed(1, LARGEST_SMALL_ITEM)
            .filter(n -> elements % n == 0)
            .boxed()
            .toList());
  }

  /** Returns the scalars in the block that a key names. Where blocks differ, many are empty. */
  final int elements(int key) {
    if (!trial.blocksDiffer()) {
      return trial.elements();
    }
    Dice dice = common.fork("elements").fork(key);
    int grains = (trial.elements() + grain - 1) / grain;
    return dice.oneIn(4) ? 0 : grain * dice.below(2 * grains + 1);
  }

  final Shape shape(Shape.Kind kind) throws MPIException {
    Shape shape = Shape.of(plain ? Shape.Kind.PREDEFINED : kind, trial.scalar(), grain);
    shapes.add(shape);
    return shape;
  }

  final Area area(List<Area.Block> blocks) {
    Area area = new Area(blocks, own.pick(trial.form().containers()), own);
    areas.add(area);
    return area;
  }

  /** Returns an area that is one block of so many scalars. */
  final Area area(Shape shape, int elements) {
    return area(List.of(new Area.Block(shape, elements / shape.slots.length, 0)));
  }

  /** Makes the areas, says what must become of them, and returns the arguments before the root. */
  abstract Arguments prepare() throws MPIException;

  /** Makes the call, and returns its request, started, if it has one. */
  public final Request start() throws Exception {
    Request request = call();
    if (request instanceof Prequest persistent) {
      persistent.start();
    }
    return request;
  }

  /** Makes the call, and returns its request if it has one. */
  public final Request call() throws Exception {
    Arguments arguments = prepare();
    if (trial.hasRoot()) {
      arguments.add(root);
    }
    return trial.form().call(comm, trial.method(), arguments);
  }

  /** Fills the buffers with zeros, or else with what they held before the call. */
  public final void refill(boolean zeros) throws MPIException {
    for (Area area : areas) {
      area.refill(zeros);
    }
  }

  /** Checks the buffers, once the call is complete. */
  public final void verify() throws MPIException {
    for (Area area : areas) {
      area.verify();
    }
  }

  /** Closes the buffers that are on a device, even if the call is in flight. */
  public final void closeBuffers() {
    areas.forEach(Area::close);
  }

  /** Frees the datatypes and the operation that were made for the call. */
  public void freeHandles() throws MPIException {
    for (Shape shape : shapes) {
      shape.free();
    }
  }

  final String describe() throws MPIException {
    String place = comm == MPI.COMM_WORLD ? "world" : comm.getName();
    return trial + " as rank " + rank + " of " + size + " in " + place + ", root " + root + areas;
  }
}
