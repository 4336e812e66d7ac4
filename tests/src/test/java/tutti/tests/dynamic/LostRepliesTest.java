package tutti.tests.dynamic;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static tutti.tests.dynamic.Family.assertError;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.testng.annotations.Test;
import tutti.tests.launch.Case;
import tutti.tests.launch.Cases;
import tutti.tests.launch.Launcher;
import tutti.tests.startup.Faults;

/** Names and ports work though a PMIx server loses replies. */
public class LostRepliesTest {
  @Test(groups = "full")
  public void underOpenMpi4() {
    Faults.job(Client.class, 2).runCases();
  }

  @Test(groups = "full")
  public void underOpenMpi5() {
    Faults.job(Client.class, 2).launcher(Launcher.OPEN_MPI_5).runCases();
  }

  @Test(groups = "full")
  public void onOneCarrier() throws IOException {
    Faults.job(OneCarrier.class, 2)
        .property("jdk.virtualThreadScheduler.parallelism", 1)
        .property("jdk.virtualThreadScheduler.maxPoolSize", 1)
        .runCasesOnJdk25();
  }

  public static final class OneCarrier {
    private static boolean hasShim;

    /** A static initialiser pins its virtual thread to the carrier. */
    private static final class Pinned {
      static final String PORT = lookUp();

      private static String lookUp() {
        try {
          return Intracomm.lookupName("service");
        } catch (MPIException e) {
          throw new AssertionError(e);
        }
      }
    }

    public static void main(String[] args) throws MPIException {
      hasShim = Faults.attach();
      MPI.InitThread(args, MPI.THREAD_MULTIPLE);
      new Cases().addAll(OneCarrier.class).run();
      MPI.Finalize();
    }

    private static <T> FutureTask<T> startVirtual(Callable<T> body) throws Exception {
      FutureTask<T> task = new FutureTask<>(body);
      Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
      return task;
    }

    @Case
    static void aPinnedThreadFinishesTheRequestBeforeItsOwn() throws Exception {
      if (hasShim) {
        FutureTask<Void> publisher =
            startVirtual(
                () -> {
                  Faults.fail("PMIx_Publish_nb", 0, 1);
                  Intracomm.publishName("service", "port");
                  return null;
                });
        while (Faults.callsToPass() >= 0) {
          Thread.sleep(10);
        }
        assertEquals(startVirtual(() -> Pinned.PORT).get(), "port");
        publisher.get();
      }
    }
  }

  /** The last rank has the shim. */
  public static final class Client {
    private static boolean hasShim;
    private static String name;

    public static void main(String[] args) throws MPIException {
      hasShim = Faults.attach();
      MPI.InitThread(args, MPI.THREAD_MULTIPLE);
      MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
      MPI.COMM_SELF.setErrhandler(MPI.ERRORS_RETURN);
      name = "rank " + MPI.COMM_WORLD.getRank();
      new Cases().addAll(Client.class).run();
      MPI.Finalize();
    }

    private static void losingTheReplyTo(String function, Cases.Body call) throws Exception {
      if (hasShim) {
        Faults.fail(function, 0, 1);
        call.run();
        assertTrue(Faults.callsToPass() < 0, function + " was not called");
      }
    }

    @Case
    static void everyKindOfRequestOutlastsItsReply() throws Exception {
      losingTheReplyTo("PMIx_Publish_nb", () -> Intracomm.publishName(name, "port"));
      losingTheReplyTo("PMIx_Lookup_nb", () -> assertEquals(Intracomm.lookupName(name), "port"));
      losingTheReplyTo("PMIx_Unpublish_nb", () -> Intracomm.unpublishName(name, "port"));
      assertError(MPI.ERR_NAME, "not published", () -> Intracomm.lookupName(name));
    }

    /** The shim ends the process if two requests overlap. */
    @Case
    static void threadsTakeTurns() throws Exception {
      List<FutureTask<Void>> tasks = new ArrayList<>();
      for (int thread = 0; thread < 4; thread++) {
        String own = name + " thread " + thread;
        tasks.add(new FutureTask<>(() -> publishOften(own)));
        new Thread(tasks.get(thread)).start();
      }
      for (FutureTask<Void> task : tasks) {
        task.get();
      }
    }

    private static Void publishOften(String service) throws MPIException {
      for (int i = 0; i < 100; i++) {
        Intracomm.publishName(service, "port " + i);
        assertEquals(Intracomm.lookupName(service), "port " + i);
        Intracomm.unpublishName(service, "port " + i);
      }
      return null;
    }
  }
}
