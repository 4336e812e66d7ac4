package tutti.internal.base.peer;

/** Ranks in a circle. Distances run from 0 to the number of ranks. */
public final class Ring {
  private Ring() {}

  public static int ahead(int rank, int distance, int size) {
    return distance < size - rank ? rank + distance : rank - (size - distance);
  }

  public static int behind(int rank, int distance, int size) {
    return distance <= rank ? rank - distance : rank + (size - distance);
  }
}
