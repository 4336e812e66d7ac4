package tutti.tests.dying;

import static mpi.MPI.COMM_WORLD;
import static org.testng.Assert.assertEquals;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import mpi.MPI;
import mpi.MPIException;
import org.testng.SkipException;
import org.testng.annotations.Test;
import tutti.tests.launch.Job;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Result;

/** Jobs with a container's /dev/shm of 64 MB start, and lose no message. */
@Test(groups = "full")
public class SmallDevShmTest {
  private static final String MOUNT = "mount -t tmpfs -o size=64m none /dev/shm && exec \"$@\"";
  private static final int RANKS = 16;

  /** On UCX, their descriptors would take 160 MB. */
  private static final int EARLY_MESSAGES = 20_000;

  private static Launch job(int messages) {
    return Launch.of(SmallDevShmTest.class).args(messages);
  }

  public void sixteenRanksStart() {
    run(job(1).ranks(RANKS), Map.of()).assertSuccess();
    run(job(1).ranks(RANKS).parameter("pml", "ucx"), Map.of()).assertSuccess();
  }

  public void theyStartBesideAnotherHost() {
    List<Integer> hosts = new ArrayList<>(Collections.nCopies(RANKS, 1));
    hosts.add(2);
    Launch launch = job(1).hosts(hosts).env("UCX_NET_DEVICES", "eth0");
    // The ranks of a host share its mount.
    String shrink = "mount -o remount,size=64m /dev/shm && exec \"$@\"";
    for (int rank = 0; rank < RANKS; rank++) {
      launch.wrapperOnRank(rank, "sh", "-c", shrink, "sh");
    }
    launch.run().assertSuccess();
  }

  public void ucxQueuesElsewhere() {
    run(job(EARLY_MESSAGES).parameter("pml", "ucx"), Map.of()).assertSuccess();
  }

  public void aUcxThatMustQueueThereEndsTheJob() {
    Launch launch = job(EARLY_MESSAGES).parameter("pml", "ucx");
    Map<String, String> posix = Map.of("UCX_TLS", "posix,self", "UCX_LOG_LEVEL", "fatal");
    run(launch, posix).assertFailure().assertStderrContains("would lose messages");
    // UCX 1.22 crashes before it can log.
    run(launch.newUcx(), posix).assertFailure();
  }

  private static Result run(Launch launch, Map<String, String> variables) {
    List<String> command = new ArrayList<>(List.of("unshare", "--mount", "sh", "-c", MOUNT, "sh"));
    List<String> trial = new ArrayList<>(command);
    trial.add("true");
    if (Job.run(trial, Map.of(), Duration.ofMinutes(1)).status() != 0) {
      throw new SkipException("this user cannot make mount namespaces");
    }
    command.addAll(launch.command());
    Map<String, String> environment = new HashMap<>(variables);
    environment.put("OMPI_ALLOW_RUN_AS_ROOT", "1");
    environment.put("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
    environment.put("UCX_NET_DEVICES", "lo");
    return Job.run(command, environment, Duration.ofMinutes(4));
  }

  /** Each rank sends all its messages to the next before it receives any. */
  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    int messages = Integer.parseInt(args[0]);
    int next = (COMM_WORLD.getRank() + 1) % COMM_WORLD.getSize();
    int[] message = new int[250];
    for (int i = 0; i < messages; i++) {
      message[0] = i;
      COMM_WORLD.send(message, message.length, MPI.INT, next, 0);
    }
    for (int i = 0; i < messages; i++) {
      COMM_WORLD.recv(message, message.length, MPI.INT, MPI.ANY_SOURCE, 0);
      assertEquals(message[0], i);
    }
    MPI.Finalize();
  }
}
