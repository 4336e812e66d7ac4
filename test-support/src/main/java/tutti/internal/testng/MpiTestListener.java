package tutti.internal.testng;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.testng.IConfigurable;
import org.testng.IConfigurationListener;
import org.testng.IDataProviderInterceptor;
import org.testng.IDataProviderMethod;
import org.testng.IHookable;
import org.testng.ITestContext;
import org.testng.ITestListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.TestNGException;
import org.testng.annotations.ITestAnnotation;
import org.testng.annotations.Test;
import org.testng.xml.XmlClass;
import tutti.internal.testjob.Arguments;
import tutti.internal.testjob.JobSpec;
import tutti.test.MpiTest;

/**
 * Makes a TestNG test for each number of ranks, in the test JVM. TestNG finds it as a service.
 *
 * <p>TestNG keeps one annotation transformer, one {@link IHookable} and one {@link IConfigurable},
 * so being any of them would displace the project's own. This class instead changes the annotations
 * that TestNG has cached, and puts a {@link Hook} in front of the project's hooks.
 */
public final class MpiTestListener
    implements ITestListener, IDataProviderInterceptor, IConfigurationListener {
  @Override
  public void onStart(ITestContext context) {
    Stream.<Class<?>>concat(
            context.getCurrentXmlTest().getXmlClasses().stream().map(XmlClass::getSupportClass),
            Stream.of(context.getAllTestMethods()).map(test -> test.getTestClass().getRealClass()))
        .distinct()
        .forEach(MpiTestListener::checkAnnotations);
    for (ITestNGMethod test : context.getAllTestMethods()) {
      if (Hook.annotationOf(test) != null) {
        Method method = test.getConstructorOrMethod().getMethod();
        ITestAnnotation annotation =
            context.getSuite().getAnnotationFinder().findAnnotation(method, ITestAnnotation.class);
        Rows.ensureProvider(annotation);
        // The ranks check these.
        annotation.setExpectedExceptions(new Class<?>[0]);
        Hook.install(context);
      }
    }
  }

  /** Refuses the tests that TestNG would leave out, or run in the test JVM. */
  private static void checkAnnotations(Class<?> type) {
    List<Method> methods =
        Stream.<Class<?>>iterate(type, each -> each != null, Class::getSuperclass)
            .flatMap(each -> Arrays.stream(each.getDeclaredMethods()))
            .toList();
    boolean isForTestNg =
        type.isAnnotationPresent(Test.class)
            || methods.stream().anyMatch(method -> method.isAnnotationPresent(Test.class))
            || type.getResource("/org/junit/jupiter/api/Test.class") == null;
    for (Method method : methods) {
      MpiTest test = method.getAnnotation(MpiTest.class);
      if (test != null && isForTestNg) {
        String name = type.getName() + "." + method.getName();
        if (!method.isAnnotationPresent(Test.class)) {
          throw new TestNGException(name + " has @MpiTest; with TestNG, give it @Test too");
        }
        if (IHookable.class.isAssignableFrom(type) || IConfigurable.class.isAssignableFrom(type)) {
          throw new TestNGException(
              name + " has @MpiTest; move it to a class that is no IHookable or IConfigurable");
        }
      }
    }
  }

  /** Repeats each row for each number of ranks. */
  @Override
  public Iterator<Object[]> intercept(
      Iterator<Object[]> rows, IDataProviderMethod provider, ITestNGMethod test, ITestContext run) {
    MpiTest annotation = Hook.annotationOf(test);
    if (annotation == null) {
      return rows;
    }
    Method method = test.getConstructorOrMethod().getMethod();
    List<Object[]> repeated = new ArrayList<>();
    // With no number at all, the one test reports that.
    int times = Math.max(1, annotation.ranks().length);
    rows.forEachRemaining(
        row -> repeated.addAll(Collections.nCopies(times, Rows.complete(row, method))));
    return repeated.iterator();
  }

  /** Shows the number of ranks in reports, in place of the communicator. */
  @Override
  public void onTestStart(ITestResult result) {
    MpiTest annotation = Hook.annotationOf(result.getMethod());
    if (annotation != null && annotation.ranks().length > 0) {
      Class<?>[] types = result.getMethod().getConstructorOrMethod().getParameterTypes();
      Object[] given = result.getParameters();
      List<Object> shown =
          new ArrayList<>(List.of(JobSpec.describe(Hook.sizeOf(result, annotation))));
      for (int i = 0; i < Math.min(given.length, types.length); i++) {
        if (!Arguments.supports(types[i])) {
          shown.add(given[i]);
        }
      }
      result.setParameters(shown.toArray());
    }
  }

  @Override
  public void beforeConfiguration(ITestResult configuration, @Nullable ITestNGMethod test) {
    ITestNGMethod method = configuration.getMethod();
    if ((method.isBeforeMethodConfiguration() || method.isAfterMethodConfiguration())
        && test != null
        && Hook.annotationOf(test) != null) {
      configuration.setAttribute(Hook.FOR_RANKS, true);
    }
  }
}
