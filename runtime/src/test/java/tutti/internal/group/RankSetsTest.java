package tutti.internal.group;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.testng.Assert.ThrowingRunnable;
import org.testng.annotations.Test;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;

public class RankSetsTest {
  private static final int[] GROUP = {40, 10, 30, 0, 20};

  @Test
  public void setOperationsMatchOrderedSets() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      int[] a = random.ints(random.nextInt(12), 0, 12).distinct().toArray();
      int[] b = random.ints(random.nextInt(12), 0, 12).distinct().toArray();
      Set<Integer> union = new LinkedHashSet<>(list(a));
      union.addAll(list(b));
      assertEquals(list(RankSets.union(a, b)), new ArrayList<>(union));
      assertEquals(
          RankSets.intersection(a, b), IntStream.of(a).filter(list(b)::contains).toArray());
      assertEquals(
          RankSets.difference(a, b), IntStream.of(a).filter(p -> !list(b).contains(p)).toArray());
      assertEquals(RankSets.sameMembers(a, b), Set.copyOf(list(a)).equals(Set.copyOf(list(b))));
      assertEquals(
          RankSets.translate(a, IntStream.range(0, a.length).toArray(), b, -2, -1),
          IntStream.of(a).map(list(b)::indexOf).toArray());
    }
  }

  @Test
  public void includeKeepsTheGivenOrderAndExcludeTheGroups() {
    assertEquals(RankSets.include(GROUP, new int[] {3, 0}), new int[] {0, 40});
    assertEquals(RankSets.exclude(GROUP, new int[] {3, 0}), new int[] {10, 30, 20});
    assertEquals(RankSets.include(GROUP, new int[0]), new int[0]);
    assertEquals(RankSets.exclude(GROUP, new int[0]), GROUP);
  }

  @Test
  public void findsRanks() {
    assertEquals(RankSets.rankOf(GROUP, 0, -7), 3);
    assertEquals(RankSets.rankOf(GROUP, 1, -7), -7);
    assertEquals(
        RankSets.translate(GROUP, new int[] {4, -2, 0, 4}, new int[] {5, 20}, -2, -7),
        new int[] {1, -2, -7, 1});
  }

  @Test
  public void rangesRunBothWaysAndNeedNotReachTheirLast() {
    assertEquals(expand(new int[] {4, 0, -2}, new int[] {1, 3, 2}), new int[] {4, 2, 0, 1, 3});
    assertEquals(expand(new int[] {0, 5, 3}), new int[] {0, 3});
    assertEquals(expand(new int[] {2, 2, Integer.MIN_VALUE}), new int[] {2});
    assertEquals(expand(new int[] {1, Integer.MAX_VALUE, Integer.MAX_VALUE}), new int[] {1});
  }

  @Test
  public void refusesBadRanks() {
    for (int[] ranks : new int[][] {{5}, {-1}, {1, 2, 1}}) {
      fails(ErrorClass.RANK, () -> RankSets.include(GROUP, ranks));
      fails(ErrorClass.RANK, () -> RankSets.exclude(GROUP, ranks));
    }
    fails(ErrorClass.RANK, () -> RankSets.translate(GROUP, new int[] {5}, GROUP, -2, -1));
  }

  @Test
  public void refusesBadRanges() {
    int[][] bad = {{0, 0, 0}, {0, 3, -1}, {3, 2, 2}, {-1, 2, 1}, {0, Integer.MAX_VALUE, 1}};
    for (int[] range : bad) {
      fails(ErrorClass.RANK, () -> expand(range));
    }
    fails(ErrorClass.RANK, () -> expand(new int[] {0, 4, 1}, new int[] {2, 2, 1}));
    fails(ErrorClass.ARG, () -> expand(new int[] {0, 1}));
    fails(ErrorClass.ARG, () -> expand(new int[] {0, 1, 1}, null));
  }

  @Test
  public void handlesLargeGroups() {
    int size = 500_000;
    int[] up = IntStream.range(0, size).toArray();
    int[] down = RankSets.include(up, RankSets.expand(new int[][] {{size - 1, 0, -1}}, size));
    assertTrue(RankSets.sameMembers(up, down));
    down[7] = size;
    assertFalse(RankSets.sameMembers(up, down));
  }

  private static int[] expand(int[]... ranges) {
    return RankSets.expand(ranges, GROUP.length);
  }

  private static List<Integer> list(int[] values) {
    return IntStream.of(values).boxed().toList();
  }

  private static void fails(int errorClass, ThrowingRunnable call) {
    assertEquals(expectThrows(Failure.class, call).errorClass(), errorClass);
  }
}
