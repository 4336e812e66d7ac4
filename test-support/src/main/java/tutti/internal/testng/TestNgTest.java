package tutti.internal.testng;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.testng.IAnnotationTransformer;
import org.testng.IConfigurationListener;
import org.testng.IDataProviderInterceptor;
import org.testng.IDataProviderMethod;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ITestContext;
import org.testng.ITestListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.SkipException;
import org.testng.TestNG;
import org.testng.annotations.IDataProviderAnnotation;
import org.testng.annotations.ITestAnnotation;
import org.testng.internal.annotations.DisabledRetryAnalyzer;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlInclude;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;
import tutti.internal.testjob.Rank;
import tutti.internal.testjob.RankTest;

/**
 * A test that a rank runs with TestNG itself, as a suite of one method and one row of its data.
 *
 * @param signature tells the method from others of its name
 * @param parameters those of the suite's XML file
 */
record TestNgTest(
    String className, String name, String signature, int row, Map<String, String> parameters)
    implements RankTest {
  /** The test JVM alone writes reports, so the listeners that are services stay out. */
  private static final URLClassLoader NO_SERVICES = new URLClassLoader(new URL[0], null);

  @Override
  public void run() {
    XmlSuite suite = new XmlSuite();
    suite.setParameters(parameters);
    XmlClass type = new XmlClass(className);
    type.setIncludedMethods(List.of(new XmlInclude(name)));
    new XmlTest(suite).setXmlClasses(List.of(type));
    TestNG testNg = new TestNG(/* useDefaultListeners= */ false);
    testNg.setServiceLoaderClassLoader(NO_SERVICES);
    testNg.setVerbose(0);
    testNg.setXmlSuites(List.of(suite));
    testNg.addListener(new Selector(this));
    testNg.addListener(new Reporter());
    testNg.run();
  }

  @Override
  public String toString() {
    return className + "." + name;
  }

  /** Leaves to the test JVM what concerns the order, repetition and duration of tests. */
  private record Selector(TestNgTest test)
      implements IAnnotationTransformer, IMethodInterceptor, IDataProviderInterceptor {
    @Override
    @SuppressWarnings("rawtypes") // TestNG declares them so.
    public void transform(
        ITestAnnotation annotation, Class type, Constructor constructor, @Nullable Method method) {
      annotation.setDependsOnMethods(new String[0]);
      annotation.setDependsOnGroups(new String[0]);
      annotation.setInvocationCount(1);
      annotation.setThreadPoolSize(0);
      annotation.setTimeOut(0);
      annotation.setInvocationTimeOut(0);
      annotation.setRetryAnalyzer(DisabledRetryAnalyzer.class);
      if (isTheTest(method)) {
        Rows.ensureProvider(annotation);
      }
    }

    @Override
    public void transform(IDataProviderAnnotation provider, Method method) {
      provider.setParallel(false);
    }

    /** TestNG has also found overloads, and the tests of nested classes. */
    @Override
    public List<IMethodInstance> intercept(List<IMethodInstance> found, ITestContext run) {
      return found.stream()
          .filter(each -> each.getMethod().getTestClass().getName().equals(test.className))
          .filter(each -> isTheTest(each.getMethod().getConstructorOrMethod().getMethod()))
          .toList();
    }

    @Override
    public Iterator<Object[]> intercept(
        Iterator<Object[]> rows, IDataProviderMethod source, ITestNGMethod of, ITestContext run) {
      Method method = of.getConstructorOrMethod().getMethod();
      if (!isTheTest(method)) {
        return rows;
      }
      List<Object[]> chosen = new ArrayList<>();
      for (int index = 0; index <= test.row && rows.hasNext(); index++) {
        Object[] row = rows.next();
        if (index == test.row) {
          chosen.add(Rows.complete(row, method));
        }
      }
      return chosen.iterator();
    }

    private boolean isTheTest(@Nullable Method method) {
      return method != null && method.toString().equals(test.signature);
    }
  }

  /** TestNG calls it before the tear-down, which may wait for the other ranks for ever. */
  private static final class Reporter implements ITestListener, IConfigurationListener {
    @Override
    public void onStart(ITestContext context) {
      Hook.install(context);
      Rank.awaitStart();
    }

    @Override
    public void onTestSuccess(ITestResult result) {
      Rank.reportSuccess();
    }

    @Override
    public void onTestFailure(ITestResult result) {
      Rank.reportFailure(result.getThrowable());
    }

    @Override
    public void onTestFailedButWithinSuccessPercentage(ITestResult result) {
      onTestFailure(result);
    }

    @Override
    public void onConfigurationFailure(ITestResult result) {
      onTestFailure(result);
    }

    /** TestNG also skips a test whose set-up or data provider has failed. */
    @Override
    public void onTestSkipped(ITestResult result) {
      Throwable cause = result.getThrowable();
      if (cause instanceof SkipException) {
        Rank.reportSkip(cause);
      } else if (cause != null) {
        Rank.reportFailure(cause);
      }
    }
  }
}
