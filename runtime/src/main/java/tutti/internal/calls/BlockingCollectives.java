package tutti.internal.calls;

import static tutti.internal.calls.Collectives.IN_PLACE;
import static tutti.internal.calls.Form.BLOCKING;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tutti.internal.Failure;
import tutti.internal.comm.Communicator;
import tutti.internal.comm.FastCollective;
import tutti.internal.reduce.Kernel;
import tutti.spi.Collective;

/**
 * The fast path of the blocking collectives, for predefined types and operations on arrays and
 * direct buffers. Each method takes the arguments of its namesake in {@link Collectives}, and
 * leaves to that every call in any doubt, so only that reports a bad argument. The path has few
 * methods because a rank compiles each on its own core while its peers wait.
 */
public final class BlockingCollectives {
  /** The table of a call with irregular blocks, which is filled before the lock is taken. */
  private static final ThreadLocal<long[]> BLOCKS = new ThreadLocal<>();

  private BlockingCollectives() {}

  public static <X extends Exception> void barrier(CommHandle<X> comm, String call) throws X {
    Communicator on = comm.communicator;
    try {
      if (on != null
          && FastCollective.run(
              on, call, Collective.BARRIER, 0, 0, null, null, null, 0, 0, null, 0, 0, false)) {
        return;
      }
    } catch (Failure failure) {
      throw comm.raise(call, failure);
    }
    Collectives.barrier(comm, call, BLOCKING);
  }

  public static <X extends Exception> void bcast(
      CommHandle<X> comm, String call, @Nullable Object buf, int count, TypeHandle type, int root)
      throws X {
    Communicator on = comm.communicator;
    long bytes = type.bytesOf(buf, count);
    try {
      if (on != null
          && bytes >= 0
          && root >= 0
          && root < on.size
          && FastCollective.run(
              on,
              call,
              Collective.BCAST,
              root,
              bytes,
              null,
              null,
              null,
              0,
              0,
              buf,
              0,
              bytes,
              root != on.rank)) {
        return;
      }
    } catch (Failure failure) {
      throw comm.raise(call, failure);
    }
    Collectives.bcast(comm, call, BLOCKING, buf, count, type, root);
  }

  public static <X extends Exception> void reduce(
      CommHandle<X> comm,
      String call,
      Collective collective,
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      TypeHandle type,
      OpHandle op,
      int root)
      throws X {
    Communicator on = comm.communicator;
    Kernel kernel = on == null ? null : op.kernel(type);
    if (on != null
        && kernel != null
        && sendbuf != recvbuf
        && (count | root | (on.size - 1 - root)) >= 0) {
      long bytes = count * kernel.itemBytes();
      boolean receives = collective == Collective.ALLREDUCE || root == on.rank;
      try {
        if (FastCollective.run(
            on,
            call,
            collective,
            root,
            bytes,
            kernel,
            null,
            sendbuf == null ? recvbuf : sendbuf,
            0,
            bytes,
            receives ? recvbuf : null,
            0,
            receives ? bytes : 0,
            true)) {
          return;
        }
      } catch (Failure failure) {
        throw comm.raise(call, failure);
      }
    }
    Collectives.reduce(comm, call, BLOCKING, collective, sendbuf, recvbuf, count, type, op, root);
  }

  public static <X extends Exception> void reduceScatter(
      CommHandle<X> comm,
      String call,
      Collective collective,
      @Nullable Object sendbuf,
      @Nullable Object recvbuf,
      int count,
      int @Nullable [] counts,
      TypeHandle type,
      OpHandle op)
      throws X {
    Communicator on = comm.communicator;
    long bytes = collective == Collective.REDUCE_SCATTER_BLOCK ? type.bytesOf(null, count) : -1;
    if (on != null && bytes >= 0 && sendbuf != null && sendbuf != recvbuf) {
      Kernel kernel = op.kernel(type);
      try {
        if (kernel != null
            && FastCollective.run(
                on,
                call,
                collective,
                0,
                bytes,
                kernel,
                null,
                sendbuf,
                0,
                bytes * on.size,
                recvbuf,
                0,
                bytes,
                true)) {
          return;
        }
      } catch (Failure failure) {
        throw comm.raise(call, failure);
      }
    }
    Collectives.reduceScatter(
        comm, call, BLOCKING, collective, sendbuf, recvbuf, count, counts, type, op);
  }

  public static <X extends Exception> void blocks(
      CommHandle<X> comm,
      String call,
      Collective collective,
      @Nullable Object own,
      int ownCount,
      TypeHandle ownType,
      @Nullable Object all,
      int count,
      int @Nullable [] counts,
      int @Nullable [] displs,
      TypeHandle type,
      int root)
      throws X {
    Communicator on = comm.communicator;
    try {
      if (on != null
          && own != all
          && root >= 0
          && root < on.size
          && runBlocks(
              on,
              call,
              collective,
              own,
              ownCount,
              ownType,
              all,
              count,
              counts,
              displs,
              type,
              root)) {
        return;
      }
    } catch (Failure failure) {
      throw comm.raise(call, failure);
    }
    Collectives.blocks(
        comm,
        call,
        BLOCKING,
        collective,
        own,
        ownCount,
        ownType,
        all,
        count,
        counts,
        displs,
        type,
        root);
  }

  private static boolean runBlocks(
      Communicator on,
      String call,
      Collective collective,
      @Nullable Object own,
      int ownCount,
      TypeHandle ownType,
      @Nullable Object all,
      int count,
      int @Nullable [] counts,
      int @Nullable [] displs,
      TypeHandle type,
      int root) {
    boolean scatters = collective == Collective.SCATTER || collective == Collective.SCATTERV;
    boolean toAll = collective == Collective.ALLGATHER || collective == Collective.ALLGATHERV;
    boolean regular =
        collective == Collective.GATHER
            || collective == Collective.SCATTER
            || collective == Collective.ALLGATHER;
    boolean inPlace = own == IN_PLACE;
    long[] table = regular ? null : emptyTable(on.size);
    int manyStart = scatters ? 0 : 2 * on.size;
    int ownEntry = 2 * on.size - manyStart + 2 * on.rank;
    long ownAt = 0;
    long ownBytes = inPlace ? type.bytesOf(all, count) : ownType.bytesOf(own, ownCount);
    Object many = null;
    long manyBytes = 0;
    if (toAll || root == on.rank) {
      many = all;
      long block = table == null ? type.bytesOf(all, count) : 0;
      long place = block * on.rank;
      manyBytes = block * on.size;
      if (table != null) {
        manyBytes = fillTable(table, manyStart, on.size, all, counts, displs, type);
        place = table[manyStart + 2 * on.rank];
        block = table[manyStart + 2 * on.rank + 1];
      }
      if (inPlace) {
        ownAt = place;
        ownBytes = block;
      }
      if (manyBytes < 0 || ownBytes != block) {
        return false;
      }
    } else if (ownBytes < 0 || (inPlace && !regular)) {
      return false;
    }
    long bytes = regular ? ownBytes : 0;
    if (table != null) {
      table[ownEntry + 1] = ownBytes;
      for (int rank = 0; toAll && rank < on.size; rank++) {
        bytes += table[manyStart + 2 * rank + 1];
      }
      bytes = (bytes + on.size - 1) / on.size;
    }
    Object one = inPlace ? all : own;
    return scatters
        ? FastCollective.run(
            on,
            call,
            collective,
            root,
            bytes,
            null,
            table,
            many,
            0,
            manyBytes,
            one,
            ownAt,
            ownBytes,
            one != many)
        : FastCollective.run(
            on,
            call,
            collective,
            root,
            bytes,
            null,
            table,
            one,
            ownAt,
            ownBytes,
            many,
            0,
            manyBytes,
            true);
  }

  public static <X extends Exception> void allToAll(
      CommHandle<X> comm,
      String call,
      @Nullable Object sendbuf,
      int sendcount,
      TypeHandle sendtype,
      @Nullable Object recvbuf,
      int recvcount,
      TypeHandle recvtype)
      throws X {
    Communicator on = comm.communicator;
    long bytes = sendtype.bytesOf(sendbuf, sendcount);
    try {
      if (on != null
          && bytes >= 0
          && bytes == recvtype.bytesOf(recvbuf, recvcount)
          && sendbuf != recvbuf
          && FastCollective.run(
              on,
              call,
              Collective.ALLTOALL,
              0,
              bytes,
              null,
              null,
              sendbuf,
              0,
              bytes * on.size,
              recvbuf,
              0,
              bytes * on.size,
              true)) {
        return;
      }
    } catch (Failure failure) {
      throw comm.raise(call, failure);
    }
    Collectives.allToAll(
        comm, call, BLOCKING, sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype);
  }

  public static <X extends Exception> void allToAllv(
      CommHandle<X> comm,
      String call,
      @Nullable Object sendbuf,
      int[] sendcounts,
      int[] sdispls,
      TypeHandle sendtype,
      @Nullable Object recvbuf,
      int[] recvcounts,
      int[] rdispls,
      TypeHandle recvtype)
      throws X {
    Communicator on = comm.communicator;
    if (on != null && sendbuf != recvbuf) {
      long[] table = emptyTable(on.size);
      long sent = fillTable(table, 0, on.size, sendbuf, sendcounts, sdispls, sendtype);
      long received =
          fillTable(table, 2 * on.size, on.size, recvbuf, recvcounts, rdispls, recvtype);
      try {
        if (sent >= 0
            && received >= 0
            && table[2 * on.rank + 1] == table[2 * (on.size + on.rank) + 1]
            && FastCollective.run(
                on,
                call,
                Collective.ALLTOALLV,
                0,
                0,
                null,
                table,
                sendbuf,
                0,
                sent,
                recvbuf,
                0,
                received,
                true)) {
          return;
        }
      } catch (Failure failure) {
        throw comm.raise(call, failure);
      }
    }
    Collectives.allToAllv(
        comm,
        call,
        BLOCKING,
        sendbuf,
        sendcounts,
        sdispls,
        sendtype,
        recvbuf,
        recvcounts,
        rdispls,
        recvtype);
  }

  private static long[] emptyTable(int ranks) {
    long[] table = BLOCKS.get();
    if (table == null || table.length < 4 * ranks) {
      table = new long[4 * ranks];
      BLOCKS.set(table);
    }
    Arrays.fill(table, 0, 4 * ranks, 0);
    return table;
  }

  /** Enters each rank's offset and size. Returns where the last block ends, or -1 in any doubt. */
  private static long fillTable(
      long[] table,
      int start,
      int ranks,
      @Nullable Object buffer,
      int @Nullable [] counts,
      int @Nullable [] displs,
      TypeHandle type) {
    long item = type.bytesOf(buffer, 1);
    if (item < 0
        || counts == null
        || displs == null
        || counts.length < ranks
        || displs.length < ranks) {
      return -1;
    }
    long end = 0;
    for (int rank = 0; rank < ranks; rank++) {
      long offset = displs[rank] * item;
      long bytes = counts[rank] * item;
      if (offset < 0 || bytes < 0) {
        return -1;
      }
      table[start + 2 * rank] = offset;
      table[start + 2 * rank + 1] = bytes;
      end = Math.max(end, offset + bytes);
    }
    return end;
  }
}
