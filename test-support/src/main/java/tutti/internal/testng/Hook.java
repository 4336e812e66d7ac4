package tutti.internal.testng;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.testng.IConfigurable;
import org.testng.IConfigureCallBack;
import org.testng.IHookCallBack;
import org.testng.IHookable;
import org.testng.ITestContext;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.SkipException;
import org.testng.TestNGException;
import org.testng.TestRunner;
import org.testng.internal.IConfiguration;
import org.testng.internal.TestResult;
import tutti.internal.testjob.JobSpec;
import tutti.internal.testjob.Jobs;
import tutti.internal.testjob.Rank;
import tutti.test.MpiTest;

/**
 * Hands an {@link MpiTest} to the ranks, and any other method to the project's own hooks. On a rank
 * it gives the test its communicators.
 */
record Hook(@Nullable IHookable hookable, @Nullable IConfigurable configurable)
    implements IHookable, IConfigurable {
  /** The attribute that marks a set-up or tear-down that only the ranks run. */
  static final String FOR_RANKS = Hook.class.getName();

  static void install(ITestContext context) {
    IConfiguration configuration = configurationOf(context);
    synchronized (configuration) {
      Hook hook = new Hook(configuration.getHookable(), configuration.getConfigurable());
      if (!(hook.hookable instanceof Hook)) {
        configuration.setHookable(hook);
      }
      // Under an IConfigurable, TestNG ignores the time-out of a set-up.
      if (!(hook.configurable instanceof Hook) && !Rank.isThisProcess()) {
        configuration.setConfigurable(hook);
      }
    }
  }

  private static IConfiguration configurationOf(ITestContext context) {
    try {
      Field field = TestRunner.class.getDeclaredField("m_configuration");
      field.setAccessible(true);
      return (IConfiguration) field.get(context);
    } catch (ReflectiveOperationException e) {
      throw new TestNGException("@MpiTest does not work with this TestNG; use version 7.11", e);
    }
  }

  static @Nullable MpiTest annotationOf(ITestNGMethod test) {
    Method method = test.getConstructorOrMethod().getMethod();
    return method == null ? null : method.getAnnotation(MpiTest.class);
  }

  static int sizeOf(ITestResult result, MpiTest annotation) {
    return annotation.ranks()[indexOf(result) % annotation.ranks().length];
  }

  /** Returns the place among the rows that {@link MpiTestListener} has repeated. */
  private static int indexOf(ITestResult result) {
    return ((TestResult) result).getParameterIndex();
  }

  @Override
  public void run(IHookCallBack call, ITestResult result) {
    MpiTest annotation = annotationOf(result.getMethod());
    IHookCallBack target = call;
    if (Rank.isThisProcess()) {
      Rows.resolve(call.getParameters(), result.getMethod().getConstructorOrMethod().getMethod());
    } else if (annotation != null) {
      target = new OnRanks(call, annotation);
    }
    if (hookable != null) {
      hookable.run(target, result);
    } else {
      target.runTestMethod(result);
    }
  }

  @Override
  public void run(IConfigureCallBack call, ITestResult result) {
    if (result.getAttribute(FOR_RANKS) != null) {
      result.setStatus(ITestResult.SUCCESS);
    } else if (configurable != null) {
      configurable.run(call, result);
    } else {
      call.runConfigurationMethod(result);
    }
  }

  private static void runOnRanks(ITestResult result, MpiTest annotation) {
    JobSpec.checkSizes(annotation.ranks());
    Class<?> type = result.getTestClass().getRealClass();
    Method method = result.getMethod().getConstructorOrMethod().getMethod();
    JobSpec spec =
        JobSpec.of(sizeOf(result, annotation), List.of(annotation.jvmArgs()), type, List.of());
    TestNgTest test =
        new TestNgTest(
            type.getName(),
            method.getName(),
            method.toString(),
            indexOf(result) / annotation.ranks().length,
            new HashMap<>(result.getTestContext().getCurrentXmlTest().getAllParameters()));
    try {
      String skipped = Jobs.run(spec, test);
      if (skipped != null) {
        throw new SkipException(skipped);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError("the test was interrupted, and its ranks were ended", e);
    }
    result.setStatus(ITestResult.SUCCESS);
  }

  private record OnRanks(IHookCallBack call, MpiTest annotation) implements IHookCallBack {
    @Override
    public void runTestMethod(ITestResult result) {
      runOnRanks(result, annotation);
    }

    @Override
    public Object[] getParameters() {
      return call.getParameters();
    }
  }
}
