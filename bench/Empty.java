/** What a launch costs without MPI: the baseline for {@code InitFinalize}. */
public final class Empty {
  private Empty() {}

  public static void main(String[] args) {}
}
