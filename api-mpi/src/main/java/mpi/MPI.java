package mpi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.calls.MpiState;
import tutti.internal.calls.RequestArrays;
import tutti.internal.comm.BufferedSends;
import tutti.internal.comm.MessageDriver;
import tutti.internal.datatype.Element;
import tutti.internal.dynamic.Jobs;
import tutti.internal.inter.InterPlans;
import tutti.internal.reduce.Operator;
import tutti.internal.registry.Product;
import tutti.internal.runtime.MpiRuntime;

/** Starts and ends MPI, and holds its constants. */
public final class MPI {
  /** Thread level: the process has one thread. */
  public static final int THREAD_SINGLE = 0;

  /** Thread level: only the thread that called {@code Init} makes MPI calls. */
  public static final int THREAD_FUNNELED = 1;

  /** Thread level: threads make MPI calls one at a time. */
  public static final int THREAD_SERIALIZED = 2;

  /** Thread level: any thread makes MPI calls at any time. */
  public static final int THREAD_MULTIPLE = 3;

  /** Topology: a graph. */
  public static final int GRAPH = 2;

  /** Topology: a distributed graph. */
  public static final int DIST_GRAPH = 3;

  /** Topology: a Cartesian grid. */
  public static final int CART = 1;

  /** Matches a message from any rank. */
  public static final int ANY_SOURCE = -1;

  /** Matches a message with any tag. */
  public static final int ANY_TAG = -1;

  /** A peer with which every transfer completes at once and moves nothing. */
  public static final int PROC_NULL = MessageDriver.PROC_NULL;

  /** Stands for a rank, index, count or colour that does not exist. */
  public static final int UNDEFINED = RequestArrays.UNDEFINED;

  /** Comparison: the same communicator, or groups with the same members in the same order. */
  public static final int IDENT = 0;

  /** Comparison: distinct communicators with the same members in the same order. */
  public static final int CONGRUENT = 1;

  /** Comparison: the same members in another order. */
  public static final int SIMILAR = 2;

  /** Comparison: different members. */
  public static final int UNEQUAL = 3;

  /** Attribute key: the greatest tag. */
  public static final int TAG_UB = 0;

  /** Attribute key: the rank of the host process. */
  public static final int HOST = 1;

  /** Attribute key: a rank that can do I/O. */
  public static final int IO = 2;

  /** Attribute key: whether the ranks' clocks agree. */
  public static final int WTIME_IS_GLOBAL = 3;

  /** Attribute key: which of the launcher's commands started this process. */
  public static final int APPNUM = 4;

  /** Attribute key: the greatest error code. */
  public static final int LASTUSEDCODE = 5;

  /** Attribute key: how many processes the job has room for. */
  public static final int UNIVERSE_SIZE = 6;

  /** Attribute key: a window's address. */
  public static final int WIN_BASE = 7;

  /** Attribute key: a window's size in bytes. */
  public static final int WIN_SIZE = 8;

  /** Attribute key: a window's displacement unit in bytes. */
  public static final int WIN_DISP_UNIT = 9;

  /** The version of the MPI standard. */
  public static final int VERSION = 3;

  /** The subversion of the MPI standard. */
  public static final int SUBVERSION = 1;

  /** What the root passes as root in a collective between two groups. */
  public static final int ROOT = InterPlans.ROOT;

  /** An attribute key that is never valid. */
  public static final int KEYVAL_INVALID = -1;

  /** The bytes of the attached buffer that a buffered message takes beyond its data. */
  public static final int BSEND_OVERHEAD = BufferedSends.OVERHEAD;

  /** The bound on the length of a name. */
  public static final int MAX_OBJECT_NAME = 64;

  /** The bound on the length of a port's name. */
  public static final int MAX_PORT_NAME = 1024;

  /** The bound on the length of a data representation's name. */
  public static final int MAX_DATAREP_STRING = 128;

  /** The bound on the length of an {@link Info} key. */
  public static final int MAX_INFO_KEY = 36;

  /** The bound on the length of an {@link Info} value. */
  public static final int MAX_INFO_VAL = 256;

  /** Array order: the last index varies fastest. */
  public static final int ORDER_C = 0;

  /** Array order: the first index varies fastest. */
  public static final int ORDER_FORTRAN = 1;

  /** Distribution: one block a rank. */
  public static final int DISTRIBUTE_BLOCK = 0;

  /** Distribution: blocks dealt in turn. */
  public static final int DISTRIBUTE_CYCLIC = 1;

  /** Distribution: none. */
  public static final int DISTRIBUTE_NONE = 2;

  /** Distribution: the default block size. */
  public static final int DISTRIBUTE_DFLT_DARG = -1;

  /** File mode: create it if missing. */
  public static final int MODE_CREATE = 1;

  /** File mode: read only. */
  public static final int MODE_RDONLY = 2;

  /** File mode: write only. */
  public static final int MODE_WRONLY = 4;

  /** File mode: read and write. */
  public static final int MODE_RDWR = 8;

  /** File mode: delete it when closed. */
  public static final int MODE_DELETE_ON_CLOSE = 16;

  /** File mode: nobody else opens it. */
  public static final int MODE_UNIQUE_OPEN = 32;

  /** File mode: fail if it exists. */
  public static final int MODE_EXCL = 64;

  /** File mode: start at its end. */
  public static final int MODE_APPEND = 128;

  /** File mode: sequential access only. */
  public static final int MODE_SEQUENTIAL = 256;

  /** A view's displacement: the shared file pointer. */
  public static final int DISPLACEMENT_CURRENT = -54278278;

  /** Seeks from the start. */
  public static final int SEEK_SET = 600;

  /** Seeks from the current position. */
  public static final int SEEK_CUR = 602;

  /** Seeks from the end. */
  public static final int SEEK_END = 604;

  /** Window assertion: the matching call needs no check. */
  public static final int MODE_NOCHECK = 1;

  /** Window assertion: the fence ends no access. */
  public static final int MODE_NOPRECEDE = 2;

  /** Window assertion: no put or accumulate follows. */
  public static final int MODE_NOPUT = 4;

  /** Window assertion: no local store came before. */
  public static final int MODE_NOSTORE = 8;

  /** Window assertion: the fence starts no access. */
  public static final int MODE_NOSUCCEED = 16;

  /** Window lock: exclusive. */
  public static final int LOCK_EXCLUSIVE = 1;

  /** Window lock: shared. */
  public static final int LOCK_SHARED = 2;

  /** No error. */
  public static final int SUCCESS = 0;

  /** Error class: a bad buffer. */
  public static final int ERR_BUFFER = ErrorClass.BUFFER;

  /** Error class: a bad count. */
  public static final int ERR_COUNT = ErrorClass.COUNT;

  /** Error class: a bad datatype. */
  public static final int ERR_TYPE = ErrorClass.TYPE;

  /** Error class: a bad tag. */
  public static final int ERR_TAG = ErrorClass.TAG;

  /** Error class: a bad communicator. */
  public static final int ERR_COMM = ErrorClass.COMM;

  /** Error class: a bad rank. */
  public static final int ERR_RANK = ErrorClass.RANK;

  /** Error class: a bad request. */
  public static final int ERR_REQUEST = ErrorClass.REQUEST;

  /** Error class: a bad root. */
  public static final int ERR_ROOT = ErrorClass.ROOT;

  /** Error class: a bad group. */
  public static final int ERR_GROUP = ErrorClass.GROUP;

  /** Error class: a bad operation. */
  public static final int ERR_OP = ErrorClass.OP;

  /** Error class: a bad topology. */
  public static final int ERR_TOPOLOGY = ErrorClass.TOPOLOGY;

  /** Error class: bad dimensions. */
  public static final int ERR_DIMS = ErrorClass.DIMS;

  /** Error class: a bad argument of another kind. */
  public static final int ERR_ARG = ErrorClass.ARG;

  /** Error class: an unknown error. */
  public static final int ERR_UNKNOWN = ErrorClass.UNKNOWN;

  /** Error class: a message too long for its buffer. */
  public static final int ERR_TRUNCATE = ErrorClass.TRUNCATE;

  /** Error class: an error of no other class. */
  public static final int ERR_OTHER = ErrorClass.OTHER;

  /** Error class: a fault in Tutti or a component. */
  public static final int ERR_INTERN = ErrorClass.INTERN;

  /** Error class: one of several requests failed. */
  public static final int ERR_IN_STATUS = ErrorClass.IN_STATUS;

  /** Error class: a request has not completed. */
  public static final int ERR_PENDING = ErrorClass.PENDING;

  /** Error class: permission denied. */
  public static final int ERR_ACCESS = ErrorClass.ACCESS;

  /** Error class: a bad file mode. */
  public static final int ERR_AMODE = ErrorClass.AMODE;

  /** Error class: a bad window assertion. */
  public static final int ERR_ASSERT = ErrorClass.ASSERT;

  /** Error class: a bad file name. */
  public static final int ERR_BAD_FILE = ErrorClass.BAD_FILE;

  /** Error class: a bad base address. */
  public static final int ERR_BASE = ErrorClass.BASE;

  /** Error class: a failed data conversion. */
  public static final int ERR_CONVERSION = ErrorClass.CONVERSION;

  /** Error class: a bad displacement. */
  public static final int ERR_DISP = ErrorClass.DISP;

  /** Error class: a data representation defined twice. */
  public static final int ERR_DUP_DATAREP = ErrorClass.DUP_DATAREP;

  /** Error class: the file exists. */
  public static final int ERR_FILE_EXISTS = ErrorClass.FILE_EXISTS;

  /** Error class: the file is in use. */
  public static final int ERR_FILE_IN_USE = ErrorClass.FILE_IN_USE;

  /** Error class: a bad file handle. */
  public static final int ERR_FILE = ErrorClass.FILE;

  /** Error class: a bad info key. */
  public static final int ERR_INFO_KEY = ErrorClass.INFO_KEY;

  /** Error class: a missing info key. */
  public static final int ERR_INFO_NOKEY = ErrorClass.INFO_NOKEY;

  /** Error class: a bad info value. */
  public static final int ERR_INFO_VALUE = ErrorClass.INFO_VALUE;

  /** Error class: a bad info object. */
  public static final int ERR_INFO = ErrorClass.INFO;

  /** Error class: an I/O error of no other class. */
  public static final int ERR_IO = ErrorClass.IO;

  /** Error class: a bad attribute key. */
  public static final int ERR_KEYVAL = ErrorClass.KEYVAL;

  /** Error class: a bad lock type. */
  public static final int ERR_LOCKTYPE = ErrorClass.LOCKTYPE;

  /** Error class: an unpublished service name. */
  public static final int ERR_NAME = ErrorClass.NAME;

  /** Error class: out of memory. */
  public static final int ERR_NO_MEM = ErrorClass.NO_MEM;

  /** Error class: ranks disagree on an argument. */
  public static final int ERR_NOT_SAME = ErrorClass.NOT_SAME;

  /** Error class: out of disk space. */
  public static final int ERR_NO_SPACE = ErrorClass.NO_SPACE;

  /** Error class: the file does not exist. */
  public static final int ERR_NO_SUCH_FILE = ErrorClass.NO_SUCH_FILE;

  /** Error class: a bad port. */
  public static final int ERR_PORT = ErrorClass.PORT;

  /** Error class: quota exceeded. */
  public static final int ERR_QUOTA = ErrorClass.QUOTA;

  /** Error class: a read-only file. */
  public static final int ERR_READ_ONLY = ErrorClass.READ_ONLY;

  /** Error class: conflicting window accesses. */
  public static final int ERR_RMA_CONFLICT = ErrorClass.RMA_CONFLICT;

  /** Error class: a window access outside its epoch. */
  public static final int ERR_RMA_SYNC = ErrorClass.RMA_SYNC;

  /** Error class: a bad service name. */
  public static final int ERR_SERVICE = ErrorClass.SERVICE;

  /** Error class: a bad size. */
  public static final int ERR_SIZE = ErrorClass.SIZE;

  /** Error class: processes could not be started. */
  public static final int ERR_SPAWN = ErrorClass.SPAWN;

  /** Error class: an unsupported data representation. */
  public static final int ERR_UNSUPPORTED_DATAREP = ErrorClass.UNSUPPORTED_DATAREP;

  /** Error class: an unsupported operation. */
  public static final int ERR_UNSUPPORTED_OPERATION = ErrorClass.UNSUPPORTED_OPERATION;

  /** Error class: a bad window. */
  public static final int ERR_WIN = ErrorClass.WIN;

  /** The greatest error code. */
  public static final int ERR_LASTCODE = 92;

  /** Equal to {@link #SUCCESS}, as in Open MPI. No error has this class. */
  public static final int ERR_SYSRESOURCE = 0;

  /** Error class: a peer has aborted. */
  public static final int ERR_PROC_ABORTED = ErrorClass.PROC_ABORTED;

  /** An unsigned 8-bit integer. */
  public static final Datatype BYTE = Datatype.predefined(Element.BYTE);

  /** An unsigned 16-bit integer: {@code char}. */
  public static final Datatype CHAR = Datatype.predefined(Element.CHAR);

  /** A {@code short}. */
  public static final Datatype SHORT = Datatype.predefined(Element.SHORT);

  /** A {@code boolean}: one byte, 0 or 1. */
  public static final Datatype BOOLEAN = Datatype.predefined(Element.BOOLEAN);

  /** An {@code int}. */
  public static final Datatype INT = Datatype.predefined(Element.INT);

  /** A {@code long}. */
  public static final Datatype LONG = Datatype.predefined(Element.LONG);

  /** A {@code float}. */
  public static final Datatype FLOAT = Datatype.predefined(Element.FLOAT);

  /** A {@code double}. */
  public static final Datatype DOUBLE = Datatype.predefined(Element.DOUBLE);

  /**
   * An IEEE 754 binary16 number, whose bits a {@code short} holds. {@code tutti.Half} converts. A
   * reduction rounds each partial result to nearest even. Open MPI's bindings lack this type.
   */
  public static final Datatype FLOAT16 = Datatype.predefined(Element.FLOAT16);

  /** As {@link #FLOAT16}, for bfloat16: the upper half of a {@code float}. */
  public static final Datatype BFLOAT16 = Datatype.predefined(Element.BFLOAT16);

  /** A byte written by {@link Comm#pack}. */
  public static final Datatype PACKED = Datatype.predefined(Element.PACKED);

  /** An {@code int} value and its index. */
  public static final Datatype INT2 = Datatype.predefined(Element.INT2);

  /** A {@code short} value and its index. */
  public static final Datatype SHORT_INT = Datatype.predefined(Element.SHORT_INT);

  /** A {@code long} value and its index. */
  public static final Datatype LONG_INT = Datatype.predefined(Element.LONG_INT);

  /** A {@code float} value and its index. */
  public static final Datatype FLOAT_INT = Datatype.predefined(Element.FLOAT_INT);

  /** A {@code double} value and its index. */
  public static final Datatype DOUBLE_INT = Datatype.predefined(Element.DOUBLE_INT);

  /** Two {@code float}s: real, then imaginary. */
  public static final Datatype FLOAT_COMPLEX = Datatype.predefined(Element.FLOAT_COMPLEX);

  /** Two {@code double}s: real, then imaginary. */
  public static final Datatype DOUBLE_COMPLEX = Datatype.predefined(Element.DOUBLE_COMPLEX);

  /** The null datatype. */
  public static final Datatype DATATYPE_NULL = Datatype.nullType();

  /** The greatest. */
  public static final Op MAX = new Op(Operator.MAX);

  /** The least. */
  public static final Op MIN = new Op(Operator.MIN);

  /** The sum; integers wrap. */
  public static final Op SUM = new Op(Operator.SUM);

  /** The product; integers wrap. */
  public static final Op PROD = new Op(Operator.PROD);

  /**
   * The average, of a floating-point or complex type: the result of {@link #SUM}, divided by the
   * number of operands in it. So it is infinite if that sum overflows, except in NCCL, which scales
   * the operands instead. It is not for one-sided calls, and Open MPI's bindings lack it.
   */
  public static final Op AVG = new Op(Operator.AVG);

  /** Logical and. */
  public static final Op LAND = new Op(Operator.LAND);

  /** Bitwise and. */
  public static final Op BAND = new Op(Operator.BAND);

  /** Logical or. */
  public static final Op LOR = new Op(Operator.LOR);

  /** Bitwise or. */
  public static final Op BOR = new Op(Operator.BOR);

  /** Logical exclusive or. */
  public static final Op LXOR = new Op(Operator.LXOR);

  /** Bitwise exclusive or. */
  public static final Op BXOR = new Op(Operator.BXOR);

  /** The least value of a pair type, with its lowest index. */
  public static final Op MINLOC = new Op(Operator.MINLOC);

  /** The greatest value of a pair type, with its lowest index. */
  public static final Op MAXLOC = new Op(Operator.MAXLOC);

  /** Overwrites the target of a one-sided call. */
  public static final Op REPLACE = new Op(Operator.REPLACE);

  /** Leaves the target of a one-sided call as it is. */
  public static final Op NO_OP = new Op(Operator.NO_OP);

  /** Reads and writes {@link #INT2} items. */
  public static final Int2 int2 = new Int2();

  /** Reads and writes {@link #SHORT_INT} items. */
  public static final ShortInt shortInt = new ShortInt();

  /** Reads and writes {@link #LONG_INT} items. */
  public static final LongInt longInt = new LongInt();

  /** Reads and writes {@link #FLOAT_INT} items. */
  public static final FloatInt floatInt = new FloatInt();

  /** Reads and writes {@link #DOUBLE_INT} items. */
  public static final DoubleInt doubleInt = new DoubleInt();

  /** The handler that ends the job with the error's class as its status. */
  public static final Errhandler ERRORS_ARE_FATAL = new Errhandler(true);

  /** The handler that aborts, which in Tutti also ends the whole job. */
  public static final Errhandler ERRORS_ABORT = new Errhandler(true);

  /** The handler that lets the call throw {@link MPIException}. */
  public static final Errhandler ERRORS_RETURN = new Errhandler(false);

  /** All the processes of the job. */
  public static final Intracomm COMM_WORLD = new Intracomm("MPI_COMM_WORLD");

  /** This process alone. */
  public static final Intracomm COMM_SELF = new Intracomm("MPI_COMM_SELF");

  /** The group with no members. */
  public static final Group GROUP_EMPTY = Group.predefinedEmpty();

  /** The null request. */
  public static final Request REQUEST_NULL = new Request(Errors.WORLD.nullRequest());

  /** Describes how the job was started. */
  public static final Info INFO_ENV = Info.environment();

  /** The null info object. */
  public static final Info INFO_NULL = Info.nullInfo();

  private static final String[] LEVELS = {"SINGLE", "FUNNELED", "SERIALIZED", "MULTIPLE"};

  private static volatile int threadLevel;

  private MPI() {}

  /** Joins the job at {@link #THREAD_SINGLE}, and returns a copy of the arguments. */
  public static String[] Init(String @Nullable [] args) throws MPIException {
    start("Init", args, THREAD_SINGLE);
    return args == null ? new String[0] : args.clone();
  }

  /** Joins the job, and returns the thread level provided, which is the one required. */
  public static int InitThread(String @Nullable [] args, int required) throws MPIException {
    if (required < THREAD_SINGLE || required > THREAD_MULTIPLE) {
      throw Errors.FACTORY.exception(
          "InitThread",
          new Failure(
              ErrorClass.ARG,
              "thread level " + required + " does not exist; pass one of MPI.THREAD_*"));
    }
    start("InitThread", args, required);
    return required;
  }

  private static synchronized void start(String call, String @Nullable [] args, int level)
      throws MPIException {
    if (isInitialized()) {
      throw Errors.FACTORY.exception(
          call,
          new Failure(ErrorClass.NONE, "MPI was already initialised; call Init once in a process"));
    }
    MpiRuntime started;
    try {
      started = MpiRuntime.start();
    } catch (Failure failure) {
      throw Errors.FACTORY.exception(call, failure);
    }
    COMM_WORLD.attach(started.world());
    COMM_SELF.attach(started.self());
    INFO_ENV.describe(started.job(), args, "MPI_THREAD_" + LEVELS[level]);
    threadLevel = level;
    if (level < THREAD_MULTIPLE) {
      started.restrictThreadLevel("THREAD_" + LEVELS[level]);
    }
    MpiState.open(started, new CommHandles());
    started.startDiagnosis();
    String parents = System.getenv(Jobs.PARENT_VARIABLE);
    if (parents != null) {
      DynamicCalls.joinParents(call, started, parents);
    }
  }

  /** Leaves the job. Every rank calls it, after its last MPI call. */
  public static synchronized void Finalize() throws MPIException {
    MpiRuntime running = Errors.requireRunning("Finalize");
    try {
      running.stop();
    } catch (Failure failure) {
      throw Errors.FACTORY.exception("Finalize", failure);
    } finally {
      if (running.isStopped()) {
        MpiState.close();
      }
    }
  }

  /** Returns whether {@link #Init} has succeeded, even if {@link #Finalize} has too. */
  public static boolean isInitialized() throws MPIException {
    return MpiState.isInitialized();
  }

  /** Returns whether {@link #Finalize} has been called. */
  public static boolean isFinalized() throws MPIException {
    return MpiState.isFinalized();
  }

  /** Returns the thread level provided. */
  public static int queryThread() throws MPIException {
    Errors.requireRunning("queryThread");
    return threadLevel;
  }

  /** Returns whether this thread is the one that called {@link #Init}. */
  public static boolean isThreadMain() throws MPIException {
    return Errors.requireRunning("isThreadMain").isMainThread();
  }

  /** Returns the name of this host. */
  public static String getProcessorName() throws MPIException {
    return Errors.requireRunning("getProcessorName").job().hostName();
  }

  /** Returns the seconds since {@link #Init} on this process's clock. */
  public static double wtime() throws MPIException {
    return Errors.requireRunning("wtime").nanosRunning() * 1e-9;
  }

  /** Returns the resolution of {@link #wtime} in seconds. */
  public static double wtick() throws MPIException {
    Errors.requireRunning("wtick");
    return 1e-9;
  }

  /** Returns the version of the MPI standard. */
  public static Version getVersion() {
    return new Version(VERSION, SUBVERSION);
  }

  /** Returns the name and version of this library. */
  public static String getLibVersion() {
    return Product.NAME_AND_VERSION;
  }

  /** Does nothing, as the standard allows: it is a hook for profilers. */
  public static void pControl(int level, @Nullable Object obj) {}

  /** Gives buffered sends as much room as the array has. Those of up to 64 KiB need none. */
  public static void attachBuffer(byte[] buffer) throws MPIException {
    try {
      Errors.requireRunning("attachBuffer").bufferedSends().attach(buffer);
    } catch (Failure failure) {
      throw Errors.raise("attachBuffer", failure);
    }
  }

  /** Waits until buffered messages have left, and returns the array that was attached. */
  public static byte[] detachBuffer() throws MPIException {
    try {
      return Errors.requireRunning("detachBuffer").bufferedSends().detach();
    } catch (Failure failure) {
      throw Errors.raise("detachBuffer", failure);
    }
  }

  /** Returns a zeroed, direct, native-order buffer of {@code capacity} bytes. */
  public static ByteBuffer newByteBuffer(int capacity) {
    return allocate(capacity, 1);
  }

  /** Returns a zeroed, direct, native-order buffer of {@code capacity} chars. */
  public static CharBuffer newCharBuffer(int capacity) {
    return allocate(capacity, Character.BYTES).asCharBuffer();
  }

  /** Returns a zeroed, direct, native-order buffer of {@code capacity} shorts. */
  public static ShortBuffer newShortBuffer(int capacity) {
    return allocate(capacity, Short.BYTES).asShortBuffer();
  }

  /** Returns a zeroed, direct, native-order buffer of {@code capacity} ints. */
  public static IntBuffer newIntBuffer(int capacity) {
    return allocate(capacity, Integer.BYTES).asIntBuffer();
  }

  /** Returns a zeroed, direct, native-order buffer of {@code capacity} longs. */
  public static LongBuffer newLongBuffer(int capacity) {
    return allocate(capacity, Long.BYTES).asLongBuffer();
  }

  /** Returns a zeroed, direct, native-order buffer of {@code capacity} floats. */
  public static FloatBuffer newFloatBuffer(int capacity) {
    return allocate(capacity, Float.BYTES).asFloatBuffer();
  }

  /** Returns a zeroed, direct, native-order buffer of {@code capacity} doubles. */
  public static DoubleBuffer newDoubleBuffer(int capacity) {
    return allocate(capacity, Double.BYTES).asDoubleBuffer();
  }

  /** Returns a view from index {@code offset} to the capacity, moving the position there. */
  public static CharBuffer slice(CharBuffer buf, int offset) {
    return buf.clear().position(offset).slice();
  }

  /** Returns a view of the array from index {@code offset} on. */
  public static CharBuffer slice(char[] buf, int offset) {
    return CharBuffer.wrap(buf, offset, buf.length - offset).slice();
  }

  /** Returns a view from index {@code offset} to the capacity, moving the position there. */
  public static ShortBuffer slice(ShortBuffer buf, int offset) {
    return buf.clear().position(offset).slice();
  }

  /** Returns a view of the array from index {@code offset} on. */
  public static ShortBuffer slice(short[] buf, int offset) {
    return ShortBuffer.wrap(buf, offset, buf.length - offset).slice();
  }

  /** Returns a view from index {@code offset} to the capacity, moving the position there. */
  public static IntBuffer slice(IntBuffer buf, int offset) {
    return buf.clear().position(offset).slice();
  }

  /** Returns a view of the array from index {@code offset} on. */
  public static IntBuffer slice(int[] buf, int offset) {
    return IntBuffer.wrap(buf, offset, buf.length - offset).slice();
  }

  /** Returns a view from index {@code offset} to the capacity, moving the position there. */
  public static LongBuffer slice(LongBuffer buf, int offset) {
    return buf.clear().position(offset).slice();
  }

  /** Returns a view of the array from index {@code offset} on. */
  public static LongBuffer slice(long[] buf, int offset) {
    return LongBuffer.wrap(buf, offset, buf.length - offset).slice();
  }

  /** Returns a view from index {@code offset} to the capacity, moving the position there. */
  public static FloatBuffer slice(FloatBuffer buf, int offset) {
    return buf.clear().position(offset).slice();
  }

  /** Returns a view of the array from index {@code offset} on. */
  public static FloatBuffer slice(float[] buf, int offset) {
    return FloatBuffer.wrap(buf, offset, buf.length - offset).slice();
  }

  /** Returns a view from index {@code offset} to the capacity, moving the position there. */
  public static DoubleBuffer slice(DoubleBuffer buf, int offset) {
    return buf.clear().position(offset).slice();
  }

  /** Returns a view of the array from index {@code offset} on. */
  public static DoubleBuffer slice(double[] buf, int offset) {
    return DoubleBuffer.wrap(buf, offset, buf.length - offset).slice();
  }

  /**
   * Returns a native-order view from index {@code offset} to the capacity, moving the position
   * there.
   */
  public static ByteBuffer slice(ByteBuffer buf, int offset) {
    return buf.clear().position(offset).slice().order(ByteOrder.nativeOrder());
  }

  /** Returns a native-order view of the array from index {@code offset} on. */
  public static ByteBuffer slice(byte[] buf, int offset) {
    return ByteBuffer.wrap(buf, offset, buf.length - offset).slice().order(ByteOrder.nativeOrder());
  }

  private static ByteBuffer allocate(int capacity, int elementBytes) {
    int most = Integer.MAX_VALUE / elementBytes;
    if (capacity < 0 || capacity > most) {
      throw new IllegalArgumentException(
          "a buffer cannot hold "
              + capacity
              + " elements of "
              + elementBytes
              + " bytes; ask for 0 to "
              + most
              + ", or use an array");
    }
    return ByteBuffer.allocateDirect(capacity * elementBytes).order(ByteOrder.nativeOrder());
  }
}
