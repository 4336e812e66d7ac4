package tutti.tests.dynamic;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import mpi.File;
import mpi.Info;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Request;
import mpi.Win;
import org.testng.Assert.ThrowingRunnable;

/** What parents and their children share. */
final class Family {
  static final String JAVA = System.getProperty("java.home") + "/bin/java";

  private Family() {}

  /** Returns the arguments of {@code java} for a {@link Child} with a role. */
  static String[] child(String... role) {
    List<String> line = new ArrayList<>(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    line.addAll(List.of("-cp", System.getProperty("java.class.path"), Child.class.getName()));
    line.addAll(List.of(role));
    return line.toArray(String[]::new);
  }

  static Intercomm spawn(Intracomm parents, int count, String... role) throws MPIException {
    return parents.spawn(JAVA, child(role), count, MPI.INFO_NULL, 0, null);
  }

  static Info info(String... keysAndValues) throws MPIException {
    Info info = new Info();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      info.set(keysAndValues[i], keysAndValues[i + 1]);
    }
    return info;
  }

  static void assertError(int errorClass, String text, ThrowingRunnable call) {
    MPIException e = expectThrows(MPIException.class, call);
    assertEquals(e.getErrorClass(), errorClass, e.getMessage());
    assertTrue(e.getMessage().contains(text), e.getMessage());
  }

  /** Merges, runs small and large collectives on the result and on a part of it, and frees both. */
  static void mergeAndCompute(Intercomm inter, boolean high) throws MPIException {
    cross(inter, high);
    Intracomm all = inter.merge(high);
    assertEquals(all.getRank(), inter.getRank() + (high ? inter.getRemoteSize() : 0));
    Intracomm part = all.split(all.getRank() % 2, -all.getRank());
    for (int count : new int[] {1, 100_000}) {
      compute(all, count);
      compute(part, count);
    }
    shareAWindow(all);
    shareAFile(all);
    part.free();
    all.free();
  }

  /** Runs collectives between the groups, and between their first ranks alone. */
  private static void cross(Intercomm inter, boolean high) throws MPIException {
    int remote = inter.getRemoteSize();
    Intercomm copy = inter.dup();
    for (int count : new int[] {1, 100_000}) {
      int[] own = filled(count, inter.getRank() + 1);
      int[] out = new int[count];
      copy.allReduce(own, out, count, MPI.INT, MPI.SUM);
      assertEquals(out, filled(count, remote * (remote + 1) / 2));
      int[] blocks = new int[remote * count];
      copy.iAllGather(own, count, MPI.INT, blocks, count, MPI.INT).waitFor();
      assertEquals(blocks, IntStream.range(0, blocks.length).map(i -> i / count + 1).toArray());
    }
    copy.disconnect();
    Intercomm firsts = inter.split(inter.getRank() == 0 ? 0 : MPI.UNDEFINED, 0);
    if (inter.getRank() == 0) {
      swapByMatchedProbe(firsts);
      int[] word = {high ? 0 : 9};
      firsts.bcast(word, 1, MPI.INT, high ? 0 : MPI.ROOT);
      assertEquals(word[0], 9);
      firsts.free();
    }
  }

  /** The remote group is on the network, while the local one is in shared memory. */
  private static void swapByMatchedProbe(Intercomm pair) throws MPIException {
    Request send = pair.iSend(new int[] {42}, 1, MPI.INT, 0, 1);
    Message message = new Message();
    message.mProbe(0, 1, pair);
    int[] got = new int[1];
    message.mRecv(got, 1, MPI.INT);
    send.waitFor();
    assertEquals(got[0], 42);
  }

  private static void shareAFile(Intracomm comm) throws MPIException {
    int size = comm.getSize();
    long[] id = {ProcessHandle.current().pid()};
    comm.bcast(id, 1, MPI.LONG, 0);
    String name = System.getProperty("java.io.tmpdir") + "/tutti-family-" + id[0];
    File file = new File(comm, name, MPI.MODE_CREATE | MPI.MODE_RDWR | MPI.MODE_DELETE_ON_CLOSE);
    int[] own = {comm.getRank()};
    file.writeOrdered(own, 1, MPI.INT);
    file.writeAtAll(4L * (size + own[0]), own, 1, MPI.INT);
    file.sync();
    comm.barrier();
    file.sync();
    int[] all = new int[2 * size];
    file.readAtAll(0, all, all.length, MPI.INT);
    assertEquals(all, IntStream.range(0, all.length).map(i -> i % size).toArray());
    file.close();
  }

  private static void shareAWindow(Intracomm comm) throws MPIException {
    int size = comm.getSize();
    IntBuffer memory = MPI.newIntBuffer(1);
    IntBuffer own = MPI.newIntBuffer(1).put(0, comm.getRank() + 1);
    Win window = new Win(memory, 1, 1, MPI.INFO_NULL, comm);
    window.fence(0);
    window.put(own, 1, MPI.INT, (comm.getRank() + 1) % size, 0, 1, MPI.INT);
    window.fence(0);
    assertEquals(memory.get(0), (comm.getRank() + size - 1) % size + 1);
    window.free();
  }

  private static void compute(Intracomm comm, int count) throws MPIException {
    int size = comm.getSize();
    int rank = comm.getRank();
    int[] own = filled(count, rank + 1);
    int[] out = new int[count];
    comm.barrier();
    comm.allReduce(own, out, count, MPI.INT, MPI.SUM);
    assertEquals(out, filled(count, size * (size + 1) / 2));
    comm.scan(own, out, count, MPI.INT, MPI.SUM);
    assertEquals(out, filled(count, (rank + 1) * (rank + 2) / 2));
    comm.iBcast(out, count, MPI.INT, 0).waitFor();
    assertEquals(out, filled(count, 1));
    int[] ranks = IntStream.range(0, size * count).map(i -> i / count + 1).toArray();
    int[] blocks = new int[size * count];
    comm.allGather(own, count, MPI.INT, blocks, count, MPI.INT);
    assertEquals(blocks, ranks);
    comm.allToAll(ranks, count, MPI.INT, blocks, count, MPI.INT);
    assertEquals(blocks, filled(size * count, rank + 1));
    comm.reduceScatterBlock(ranks, out, count, MPI.INT, MPI.SUM);
    assertEquals(out, filled(count, size * (rank + 1)));
    comm.scatter(ranks, count, MPI.INT, out, count, MPI.INT, size - 1);
    assertEquals(out, own);
  }

  private static int[] filled(int count, int value) {
    int[] values = new int[count];
    Arrays.fill(values, value);
    return values;
  }

  static void say(Intercomm to, String text) throws MPIException {
    to.send(text.toCharArray(), text.length(), MPI.CHAR, 0, 0);
  }

  static String hear(Intercomm from, int rank) throws MPIException {
    char[] text = new char[4096];
    return new String(text, 0, from.recv(text, text.length, MPI.CHAR, rank, 0).getCount(MPI.CHAR));
  }
}
