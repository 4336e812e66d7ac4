package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertSame;
import static tutti.tests.behaviour.Ints.GAP;
import static tutti.tests.behaviour.Ints.assertInts;
import static tutti.tests.behaviour.Ints.blank;
import static tutti.tests.behaviour.Ints.ramp;
import static tutti.tests.behaviour.Refusals.assertError;
import static tutti.tests.behaviour.Scratch.NAME;
import static tutti.tests.behaviour.Scratch.PATH;
import static tutti.tests.behaviour.Scratch.contents;
import static tutti.tests.behaviour.Scratch.holding;
import static tutti.tests.behaviour.Scratch.open;
import static tutti.tests.behaviour.World.RANK;
import static tutti.tests.behaviour.World.SIZE;
import static tutti.tests.behaviour.World.WORLD;
import static tutti.tests.behaviour.World.committed;
import static tutti.tests.behaviour.World.inOrder;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import mpi.Datatype;
import mpi.File;
import mpi.Group;
import mpi.Info;
import mpi.MPI;
import tutti.tests.launch.Case;

/** Opening, closing and everything about a file but its data. */
final class FileHandles {
  private static final int CREATE = MPI.MODE_CREATE | MPI.MODE_RDWR;

  private FileHandles() {}

  @Case
  static void badModes() {
    int[] modes = {
      0,
      MPI.MODE_RDONLY | MPI.MODE_RDWR,
      MPI.MODE_RDONLY | MPI.MODE_CREATE,
      MPI.MODE_RDONLY | MPI.MODE_EXCL,
      MPI.MODE_RDWR | MPI.MODE_SEQUENTIAL,
      MPI.MODE_RDWR | 512
    };
    for (int mode : modes) {
      assertError(MPI.ERR_AMODE, "new File", () -> open(mode), mode);
    }
    assertError(
        MPI.ERR_NOT_SAME, "new File", () -> open(RANK == 1 ? CREATE | MPI.MODE_EXCL : CREATE));
    assertFalse(Files.exists(PATH));
  }

  @Case
  static void badNames() {
    assertError(MPI.ERR_NO_SUCH_FILE, "new File", () -> open(MPI.MODE_RDONLY), NAME);
    assertError(MPI.ERR_NO_SUCH_FILE, "File.delete", () -> File.delete(NAME), NAME);
    for (String name : new String[] {null, "", "a\0b", "x".repeat(5000), PATH.getParent() + "/"}) {
      assertError(MPI.ERR_BAD_FILE, "new File", () -> new File(WORLD, name, MPI.MODE_RDONLY));
    }
    assertError(MPI.ERR_COMM, "new File", () -> new File(null, NAME, CREATE));
  }

  @Case
  static void aPipeIsRefusedWithoutWaitingForItsOtherEnd() throws Exception {
    if (RANK == 0) {
      assertEquals(new ProcessBuilder("mkfifo", NAME).start().waitFor(), 0);
    }
    assertError(MPI.ERR_BAD_FILE, "new File", () -> open(MPI.MODE_RDONLY), NAME);
    if (RANK == 0) {
      File.delete(NAME);
    }
  }

  @Case
  static void aFileMissingOnOneRankFailsAll() throws Exception {
    File file = holding(ramp(1, 0));
    String name = RANK == SIZE - 1 ? NAME + ".other" : NAME;
    assertError(MPI.ERR_NO_SUCH_FILE, "new File", () -> new File(WORLD, name, MPI.MODE_RDONLY));
    file.close();
  }

  @Case
  static void exclusiveCreationAndClosing() throws Exception {
    File file = open(CREATE | MPI.MODE_EXCL, "file_perm", "600");
    assertEquals(PosixFilePermissions.toString(Files.getPosixFilePermissions(PATH)), "rw-------");
    assertEquals(file.getAMode(), CREATE | MPI.MODE_EXCL);
    assertEquals(Group.compare(file.getGroup(), WORLD.getGroup()), MPI.IDENT);
    WORLD.barrier();
    try (Stream<Path> names = Files.list(PATH.getParent())) {
      assertEquals(names.toList(), List.of(PATH), "what a killed job would leave");
    }
    assertError(MPI.ERR_FILE_EXISTS, "new File", () -> open(CREATE | MPI.MODE_EXCL));
    file.close();
    assertError(MPI.ERR_FILE, "getSize", file::getSize);
    assertError(MPI.ERR_FILE, "close", file::close);
    open(MPI.MODE_RDONLY | MPI.MODE_DELETE_ON_CLOSE).close();
    assertFalse(Files.exists(PATH));
  }

  @Case
  static void modesLimitAccess() throws Exception {
    File owner = holding(ramp(2, 0));
    int[] one = {9};
    File reader = open(MPI.MODE_RDONLY);
    assertError(MPI.ERR_READ_ONLY, "write", () -> reader.write(one, 1, MPI.INT));
    assertError(MPI.ERR_READ_ONLY, "iWriteAll", () -> reader.iWriteAll(one, 1, MPI.INT));
    assertError(MPI.ERR_READ_ONLY, "setSize", () -> reader.setSize(0));
    reader.close();
    File writer = open(MPI.MODE_WRONLY | MPI.MODE_APPEND);
    assertError(MPI.ERR_ACCESS, "readOrdered", () -> writer.readOrdered(one, 1, MPI.INT));
    assertEquals(writer.getPosition(), 8);
    assertEquals(writer.getPositionShared(), 8);
    writer.close();
    assertInts(contents(owner), 0, 1);
    owner.close();
  }

  @Case
  static void sequentialMode() throws Exception {
    File file = open(MPI.MODE_CREATE | MPI.MODE_WRONLY | MPI.MODE_SEQUENTIAL);
    int[] own = {RANK};
    int refused = MPI.ERR_UNSUPPORTED_OPERATION;
    assertError(refused, "write", () -> file.write(own, 1, MPI.INT));
    assertError(refused, "writeAtAll", () -> file.writeAtAll(0, own, 1, MPI.INT));
    assertError(refused, "seekShared", () -> file.seekShared(0, MPI.SEEK_SET));
    assertError(refused, "preallocate", () -> file.preallocate(8));
    file.writeShared(new int[1], 1, MPI.INT);
    file.setView(MPI.DISPLACEMENT_CURRENT, MPI.INT, MPI.INT, "native");
    assertEquals(file.getView().getDisp(), 4L * SIZE);
    file.writeOrdered(own, 1, MPI.INT);
    assertInts(Arrays.copyOfRange(contents(file), SIZE, 2 * SIZE), ramp(SIZE, 0));
    file.close();
    inOrder(() -> File.delete(NAME), () -> assertFalse(Files.exists(PATH)));
  }

  @Case
  static void sizes() throws Exception {
    File file = holding(ramp(4, 1));
    file.preallocate(8);
    assertEquals(file.getSize(), 16);
    file.setSize(8);
    file.preallocate(12);
    assertInts(contents(file), 1, 2, 0);
    file.setSize(5L << 30);
    assertEquals(file.getSize(), 5L << 30);
    assertError(MPI.ERR_ARG, "setSize", () -> file.setSize(RANK == 0 ? -1 : 1));
    assertError(MPI.ERR_NOT_SAME, "setSize", () -> file.setSize(RANK));
    assertError(MPI.ERR_NOT_SAME, "setAtomicity", () -> file.setAtomicity(RANK == 0));
    file.close();
  }

  @Case
  static void hints() throws Exception {
    File file = holding(new int[0], "cb_buffer_size", "100" + RANK, "cb_nodes", "99", "mine", "x");
    Info info = new Info();
    info.set("collective_buffering", "false");
    info.set("cb_buffer_size", "lots");
    file.setInfo(info);
    Info used = file.getInfo();
    assertEquals(used.get("cb_buffer_size"), "1000");
    assertEquals(used.get("cb_nodes"), String.valueOf(SIZE));
    assertEquals(used.get("collective_buffering"), "false");
    assertEquals(used.get("mine"), "x");
    file.close();
  }

  @Case
  static void onlySharedPointersNeedTheirFolder() throws Exception {
    File file = holding(ramp(1, 5), "shared_pointer_folder", NAME + ".missing");
    file.setView(0, MPI.INT, MPI.INT, "native");
    int[] one = {0};
    file.readAll(one, 1, MPI.INT);
    assertInts(one, 5);
    int refused = MPI.ERR_UNSUPPORTED_OPERATION;
    assertError(refused, "readShared", () -> file.readShared(one, 1, MPI.INT), ".missing");
    assertError(refused, "readOrdered", () -> file.readOrdered(one, 1, MPI.INT));
    file.close();
  }

  @Case
  static void viewsAndSeeking() throws Exception {
    File file = holding(ramp(11, 0));
    assertSame(file.getView().getFileType(), MPI.BYTE);
    Datatype pairs = committed(Datatype.createVector(2, 2, 3, MPI.INT));
    file.seek(3, MPI.SEEK_SET);
    file.setView(8, MPI.INT, pairs, "internal");
    assertSame(file.getView().getFileType(), pairs);
    assertEquals(file.getTypeExtent(pairs), 5);
    pairs.free();
    assertEquals(file.getPosition(), 0);
    assertEquals(file.getByteOffset(6), 4 * 10);
    file.seek(-1, MPI.SEEK_END);
    assertEquals(file.getPosition(), 6);
    file.seek(-2, MPI.SEEK_CUR);
    int[] got = blank(5);
    assertEquals(file.read(got, 5, MPI.INT).getCount(MPI.INT), 3);
    assertInts(got, 7, 8, 10, GAP, GAP);
    assertError(MPI.ERR_ARG, "seek", () -> file.seek(-10, MPI.SEEK_CUR));
    assertError(MPI.ERR_ARG, "seek", () -> file.seek(0, 1), "whence");
    assertError(MPI.ERR_ARG, "readAt", () -> file.readAt(Long.MAX_VALUE / 4, got, 1, MPI.INT));
    assertEquals(file.getPosition(), 9);
    file.seekShared(0, MPI.SEEK_END);
    assertEquals(file.getPositionShared(), 7);
    file.close();
  }

  @Case
  static void badViews() throws Exception {
    File file = holding(ramp(4, 0));
    Datatype back = committed(Datatype.createIndexed(new int[] {1, 1}, new int[] {2, 0}, MPI.INT));
    Datatype twice = committed(Datatype.createVector(2, 1, 0, MPI.INT));
    Datatype loose = Datatype.createContiguous(2, MPI.INT);
    for (Datatype bad : new Datatype[] {back, twice, loose, MPI.SHORT, null}) {
      Datatype type = RANK == 1 ? bad : MPI.INT;
      assertError(MPI.ERR_TYPE, "setView", () -> file.setView(0, MPI.INT, type, "native"));
    }
    for (long disp : new long[] {-1, MPI.DISPLACEMENT_CURRENT}) {
      assertError(MPI.ERR_ARG, "setView", () -> file.setView(disp, MPI.INT, MPI.INT, "native"));
    }
    assertError(
        MPI.ERR_UNSUPPORTED_DATAREP, "setView", () -> file.setView(0, MPI.INT, MPI.INT, "xdr"));
    assertSame(file.getView().getEType(), MPI.BYTE);
    File reader = open(MPI.MODE_RDONLY);
    reader.setView(4, MPI.INT, twice, "native");
    int[] got = blank(4);
    reader.readAll(got, 4, MPI.INT);
    assertInts(got, 1, 1, 2, 2);
    reader.close();
    file.close();
  }

  @Case
  static void oneRanksBadBufferFailsAllAndWritesNothing() throws Exception {
    File file = holding(new int[0]);
    int[] data = RANK == 1 ? null : ramp(2, 0);
    assertError(MPI.ERR_BUFFER, "writeAll", () -> file.writeAll(data, 2, MPI.INT));
    assertEquals(file.getPosition(), 0);
    assertError(MPI.ERR_BUFFER, "writeOrdered", () -> file.writeOrdered(data, 2, MPI.INT));
    assertError(MPI.ERR_BUFFER, "iWriteAll", () -> file.iWriteAll(data, 2, MPI.INT).waitFor());
    assertEquals(file.getPositionShared(), 0);
    assertInts(contents(file));
    file.close();
  }
}
