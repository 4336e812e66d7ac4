package tutti.tests.behaviour;

import mpi.MPI;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Launch;

/** Launches each topic on the number of ranks that it is written for. */
public class BehaviourTest {
  @DataProvider
  Object[][] topics() {
    return new Object[][] {
      {Sends.class, 2},
      {Transfers.class, 2},
      {DerivedTransfers.class, 2},
      {ArrayCopies.class, 2},
      {Requests.class, 2},
      {RequestLifecycle.class, 2},
      {Matching.class, 3},
      {Communicators.class, 4},
    };
  }

  @Test(dataProvider = "topics")
  public void topic(Class<?> topic, int ranks) {
    Topics.launch(topic).ranks(ranks).runCases();
  }

  @Test
  public void buffersAndArguments() {
    Topics.launch(BufferRules.class, ElementTypes.class, Bounds.class, BadArguments.class)
        .runCases();
  }

  @Test
  public void collectives() {
    Topics.launch(Reductions.class, HalvesAndAverages.class, CollectiveForms.class)
        .ranks(3)
        .runCases();
  }

  @Test(groups = "full")
  public void withoutPins() {
    Topics.launch(ArrayCopies.class, Transfers.class, DerivedTransfers.class, Structs.class)
        .withoutPins()
        .runCases();
    Topics.launch(Reductions.class, HalvesAndAverages.class, CollectiveForms.class)
        .ranks(3)
        .withoutPins()
        .runCases();
  }

  @Test
  public void datatypesStructsAndHandles() {
    Topics.launch(Datatypes.class, Structs.class, Handles.class).runCases();
  }

  /** Like many a real program, this one leaves a persistent request for Finalize to clear up. */
  private static Launch lifetime() {
    return Launch.of(Lifetime.class).parameter("leak_check", false);
  }

  @Test
  public void plainJavaIsAJobOfOneRank() {
    Topics.launch(Structs.class, Handles.class).singleton().jvmOption("-ea").runCases();
    lifetime().singleton().run().assertSuccess().assertStdoutContains(Lifetime.DONE + 1);
  }

  @Test
  public void lifetimeUnderMpirun() {
    lifetime()
        .args("one", "two words")
        .run()
        .assertSuccess()
        .assertStdoutContains(Lifetime.DONE + 2);
  }

  @DataProvider
  Object[] lowerThreadLevels() {
    return new Object[] {MPI.THREAD_SINGLE, MPI.THREAD_FUNNELED, MPI.THREAD_SERIALIZED};
  }

  @Test(dataProvider = "lowerThreadLevels")
  public void threadLevel(int level) {
    Topics.launch(ThreadLevel.class).property(Topics.THREAD_LEVEL, level).runCases();
  }

  @Test
  public void threadMultiple() {
    Topics.launch(ThreadLevel.class, Threads.class, Requests.class, RequestLifecycle.class)
        .property(Topics.THREAD_LEVEL, MPI.THREAD_MULTIPLE)
        .mpirunOption("--bind-to", "none")
        .runCases();
  }
}
