package tutti.internal.testng;

import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.testng.annotations.DataProvider;
import org.testng.annotations.ITestAnnotation;
import org.testng.internal.reflect.InjectableParameter;
import org.testng.internal.reflect.ReflectionRecipes;
import tutti.internal.testjob.Arguments;

/** Rows of a data provider, which are TestNG's only way to give a test arguments of other types. */
public final class Rows {
  private Rows() {}

  /** The data of a test that has no provider of its own. */
  @DataProvider
  public static Object[][] oneEmptyRow() {
    return new Object[1][0];
  }

  static void ensureProvider(ITestAnnotation test) {
    if (test.getDataProvider().isEmpty()) {
      test.setDataProvider("oneEmptyRow");
      test.setDataProviderClass(Rows.class);
    }
  }

  /**
   * Returns a row with null in the place of each of the {@link Arguments} that the method takes.
   * TestNG clones a row's values for its results, and to clone a communicator is to duplicate it.
   */
  static @Nullable Object[] complete(Object[] row, Method method) {
    List<@Nullable Object> values = new ArrayList<>(Arrays.asList(row));
    // A row has no place for what TestNG injects.
    Parameter[] fromRow =
        ReflectionRecipes.filter(method.getParameters(), EnumSet.allOf(InjectableParameter.class));
    for (int i = 0; i < fromRow.length; i++) {
      if (Arguments.supports(fromRow[i].getType())) {
        values.add(Math.min(i, values.size()), null);
      }
    }
    return values.toArray();
  }

  /** Replaces those nulls in the arguments with which TestNG is about to call the method. */
  static void resolve(@Nullable Object[] values, Method method) {
    Class<?>[] types = method.getParameterTypes();
    for (int i = 0; i < types.length; i++) {
      if (Arguments.supports(types[i])) {
        values[i] = Arguments.resolve(types[i]);
      }
    }
  }
}
