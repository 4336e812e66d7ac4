package tutti.spi;

/** The ranks of a communicator and where they run. All but {@link #rank} is equal on every rank. */
public interface Team {
  /** Returns the calling process's rank. */
  int rank();

  /** Returns the number of ranks. */
  int size();

  /** Returns the number of hosts that the ranks run on. */
  int nodeCount();

  /** Returns the host of a rank. Hosts are numbered from 0 in the order of their lowest ranks. */
  int nodeOf(int rank);
}
