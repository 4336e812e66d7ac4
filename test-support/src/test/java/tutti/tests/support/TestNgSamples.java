package tutti.tests.support;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertSame;

import java.lang.reflect.Method;
import mpi.Comm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import org.testng.SkipException;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.internal.runtime.MpiRuntime;
import tutti.test.MpiTest;

/** A user's TestNG tests. */
public class TestNgSamples {
  @BeforeClass
  public void beforeClass() throws MPIException {
    System.out.println("beforeClass " + MPI.isInitialized());
  }

  @BeforeMethod
  public void beforeMethod(Method test) throws MPIException {
    System.out.println("beforeMethod " + MPI.isInitialized());
    if (test.getName().equals("hasAFailingSetUp")) {
      throw new IllegalStateException("no set-up");
    }
  }

  @AfterMethod
  public void afterMethod() throws MPIException {
    if (MPI.isInitialized()) {
      MPI.COMM_WORLD.barrier();
    }
    System.out.println("afterMethod");
  }

  @Test
  public void plain() {
    System.out.println("plain");
  }

  @Test(dependsOnMethods = "plain", timeOut = 60_000)
  @MpiTest(ranks = 1)
  public void dependent() {
    System.out.println("dependent");
  }

  @DataProvider
  Object[][] words() {
    return new Object[][] {{"a"}, {"b"}};
  }

  @Test(dataProvider = "words")
  @MpiTest(ranks = {1, 2})
  public void takesData(Intracomm world, String word) throws MPIException {
    if (world.getRank() == 0) {
      System.err.println(word + world.getSize());
    }
  }

  @Test(dataProvider = "words")
  @MpiTest(ranks = 1)
  public void takesAnInjectedArgument(Method injected, Intracomm world, String word)
      throws MPIException {
    System.err.println(injected.getName() + world.getSize() + word);
  }

  @Test
  @MpiTest(ranks = 2, jvmArgs = "-Dtutti.diag_timeout=off")
  public void failsWhileOneWaits(Comm world) throws MPIException {
    assertEquals(world.getRank(), 0);
    world.recv(new int[1], 1, MPI.INT, 1, 0);
  }

  @Test
  @MpiTest(ranks = 1)
  public void hasAFailingSetUp() {}

  @Test
  @MpiTest(ranks = 1)
  public void skips() {
    throw new SkipException("no GPU");
  }

  @Test(expectedExceptions = IllegalStateException.class)
  @MpiTest(ranks = {1, 2})
  public void throwsOnRankZero(Comm world) throws MPIException {
    if (world.getRank() == 0) {
      throw new IllegalStateException();
    }
  }

  @Test
  @MpiTest(ranks = 2)
  public void countsCommunicators(Intracomm world) {
    assertSame(world, MPI.COMM_WORLD);
    System.err.println(MpiRuntime.running().communicators().live().size());
  }

  @Test
  @MpiTest(ranks = {})
  public void hasNoRanks() {}
}
