package tutti.tests.lifecycle;

import static tutti.tests.launch.OnDevice.STAGING;

import mpi.MPIException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.gpu.DirectJob;
import tutti.tests.gpu.Mocks;
import tutti.tests.launch.Cases;
import tutti.tests.launch.Launch;
import tutti.tests.launch.OnDevice;
import tutti.tests.launch.Result;

/** Runs the cases of this package that have buffers in flight on device buffers. */
public class DeviceLifecycleTest {
  /** The cases that share a job, since they need the same ranks and settings. */
  public enum Part {
    /** {@link InFlightTest} and {@link PersistentTest}. */
    HANDLES,
    /** {@link ProgressTest}. */
    WAITS,
    /** {@link ProgressThreadTest}. */
    THREAD;

    public int ranks() {
      return this == HANDLES ? InFlightTest.RANKS : 2;
    }
  }

  private static OnDevice openCl(String path) {
    return OnDevice.of("opencl", path);
  }

  @DataProvider
  public Object[][] rows() {
    return new Object[][] {
      {openCl("plan"), Part.HANDLES},
      {openCl("pipeline"), Part.THREAD},
    };
  }

  @Test(dataProvider = "rows", groups = "full")
  public void somePaths(OnDevice row, Part part) {
    run(row, part);
  }

  @DataProvider
  public Object[][] moreRows() {
    return new Object[][] {
      {openCl(STAGING), Part.HANDLES},
      {openCl(STAGING), Part.WAITS},
      {openCl(STAGING).mixed(), Part.THREAD},
      {openCl("plan").mixed(), Part.HANDLES},
      {openCl("plan"), Part.WAITS},
      {openCl("plan"), Part.THREAD},
      {openCl("pipeline"), Part.HANDLES},
      {openCl("pipeline"), Part.WAITS},
    };
  }

  @Test(dataProvider = "moreRows", groups = "full")
  public void otherPaths(OnDevice row, Part part) {
    run(row, part);
  }

  @DataProvider
  public Object[][] directRows() {
    return new Object[][] {
      {DirectJob.row(Mocks.HIP, "ipc"), Part.HANDLES},
      {DirectJob.row(Mocks.CUDA, "ipc"), Part.THREAD},
      {DirectJob.row(Mocks.CUDA, "nccl"), Part.HANDLES},
      {DirectJob.row(Mocks.CUDA, "nccl"), Part.WAITS},
      {DirectJob.row(Mocks.HIP, "nccl"), Part.THREAD},
    };
  }

  @Test(dataProvider = "directRows", groups = "full")
  public void fromDeviceToDevice(OnDevice row, Part part) {
    run(row, part);
  }

  /** Runs some of the cases, and checks that they took the row's path. */
  public static Result run(OnDevice row, Part part) {
    Launch launch =
        Launch.of(DeviceLifecycleTest.class)
            .args(part)
            .ranks(part.ranks())
            .parameter("progress_thread", part == Part.THREAD);
    return row.assertPathRan(row.configure(launch).runCases());
  }

  public static void main(String[] args) throws MPIException {
    Cases cases = new Cases();
    switch (Part.valueOf(args[0])) {
      case HANDLES -> PersistentTest.addTo(InFlightTest.addTo(cases));
      case WAITS -> ProgressTest.addOutstandingOperationsTo(cases);
      case THREAD -> ProgressThreadTest.addTo(cases);
    }
    Ranks.run(args, cases);
  }
}
