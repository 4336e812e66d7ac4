package tutti.tests.transport;

import java.time.Duration;
import java.util.stream.Stream;
import mpi.MPI;
import tutti.tests.launch.Case;
import tutti.tests.launch.Cases;
import tutti.tests.launch.Launch;

/** The program that runs the {@link Case} methods of the classes named by its arguments. */
final class Topics {
  private Topics() {}

  static Launch launch(Class<?>... topics) {
    return Launch.of(Topics.class)
        .args(Stream.of(topics).map(Class::getName).toArray())
        .timeout(Duration.ofMinutes(2));
  }

  public static void main(String[] args) throws Exception {
    MPI.InitThread(args, MPI.THREAD_MULTIPLE);
    MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
    Cases cases = new Cases();
    for (String name : args) {
      Class<?> topic = Class.forName(name);
      Cases.of(topic)
          .forEach(
              method ->
                  cases.add(
                      topic.getSimpleName() + "." + method.getName(),
                      () -> {
                        method.invoke(null);
                        MPI.COMM_WORLD.barrier();
                      }));
    }
    cases.run();
    MPI.Finalize();
  }
}
