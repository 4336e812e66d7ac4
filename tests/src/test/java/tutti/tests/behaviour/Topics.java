package tutti.tests.behaviour;

import static org.testng.Assert.assertNull;
import static tutti.tests.behaviour.World.WORLD;

import java.lang.reflect.Method;
import java.time.Duration;
import java.util.stream.Stream;
import mpi.MPI;
import tutti.tests.launch.Case;
import tutti.tests.launch.Cases;
import tutti.tests.launch.Launch;

/** The program that runs the {@link Case} methods of the classes named by its arguments. */
final class Topics {
  /** The system property that holds the thread level to ask for. */
  static final String THREAD_LEVEL = "topics.threads";

  private Topics() {}

  static Launch launch(Class<?>... topics) {
    return Launch.of(Topics.class)
        .args(Stream.of(topics).map(Class::getName).toArray())
        .timeout(Duration.ofMinutes(2));
  }

  public static void main(String[] args) throws Exception {
    MPI.InitThread(args, Integer.getInteger(THREAD_LEVEL, MPI.THREAD_SINGLE));
    MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
    MPI.COMM_SELF.setErrhandler(MPI.ERRORS_RETURN);
    Cases cases = new Cases();
    for (String name : args) {
      Class<?> topic = Class.forName(name);
      Cases.of(topic)
          .forEach(m -> cases.add(topic.getSimpleName() + "." + m.getName(), () -> runAlone(m)));
    }
    cases.run();
    MPI.Finalize();
  }

  /** The barriers keep a case's wildcards from the next one's messages. */
  private static void runAlone(Method body) throws Exception {
    body.invoke(null);
    WORLD.barrier();
    assertNull(WORLD.iProbe(MPI.ANY_SOURCE, MPI.ANY_TAG), "a message was left behind");
    WORLD.barrier();
  }
}
