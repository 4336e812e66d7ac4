package tutti.test;

import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import tutti.internal.testjob.Rank;
import tutti.internal.testjob.RankTest;

/** A test that a rank runs with JUnit itself, so that extensions and nested classes work there. */
record JupiterTest(String uniqueId) implements RankTest {
  @Override
  public void run() {
    // The test JVM alone evaluates conditions, applies time-outs and filters, and writes reports.
    Launcher launcher =
        LauncherFactory.create(
            LauncherConfig.builder()
                .enableTestEngineAutoRegistration(false)
                .enableTestExecutionListenerAutoRegistration(false)
                .enablePostDiscoveryFilterAutoRegistration(false)
                .addTestEngines(new JupiterTestEngine())
                .build());
    launcher.execute(
        LauncherDiscoveryRequestBuilder.request()
            .selectors(DiscoverySelectors.selectUniqueId(uniqueId))
            .configurationParameter("junit.jupiter.conditions.deactivate", "*")
            .configurationParameter("junit.jupiter.execution.timeout.mode", "disabled")
            .configurationParameter("junit.jupiter.execution.parallel.enabled", "false")
            .build(),
        new Reporter());
  }

  private static final class Reporter implements TestExecutionListener {
    /** Only the engine has no parent. A class starts just before its {@code BeforeAll}. */
    @Override
    public void executionStarted(TestIdentifier started) {
      if (started.getParentId().isPresent()) {
        Rank.awaitStart();
      }
    }

    @Override
    public void executionFinished(TestIdentifier finished, TestExecutionResult result) {
      switch (result.getStatus()) {
        case FAILED -> Rank.reportFailure(result.getThrowable().orElseThrow());
        case ABORTED -> Rank.reportSkip(result.getThrowable().orElseThrow());
        case SUCCESSFUL -> {
          if (finished.isTest()) {
            Rank.reportSuccess();
          }
        }
      }
    }
  }
}
