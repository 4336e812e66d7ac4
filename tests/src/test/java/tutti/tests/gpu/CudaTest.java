package tutti.tests.gpu;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.testng.SkipException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Launch;
import tutti.tests.launch.Project;

/** The CUDA and HIP back ends, on their doubles. */
public final class CudaTest {
  private static final String CONFORMANCE = "tutti.internal.gpu.backend.DeviceChecks";

  @DataProvider
  Object[] doubles() {
    return Doubles.values();
  }

  private static Launch conformance(Doubles doubles, String... parts) {
    return doubles
        .on(Launch.of(CONFORMANCE))
        .singleton()
        .classPath(Project.built("coll-gpu/target/test-classes"))
        .args(doubles.backend())
        .args((Object[]) parts);
  }

  @Test(dataProvider = "doubles")
  public void conforms(Doubles doubles) {
    conformance(doubles).run().assertSuccess().assertStdoutContains("passed on Double of");
  }

  @Test(dataProvider = "doubles")
  public void faultsNameTheirCauses(Doubles doubles) throws IOException {
    Path log = Project.built("tests/target").resolve(doubles.backend() + "-calls.log");
    Files.deleteIfExists(log);
    doubles
        .on(Launch.of(CudaCases.class))
        .env(Doubles.DEVICES, "2")
        .env(Doubles.LOG, log.toString())
        .jvmOption("-Xcheck:jni")
        .args(doubles)
        .runCases();
  }

  @Test(dataProvider = "doubles")
  public void aMissingDriverIsNamed(Doubles doubles) throws IOException {
    // The loader stops at the first file of the right name, whatever else the machine has.
    Path folder = Files.createDirectories(Project.built("tests/target").resolve("broken-drivers"));
    for (String file :
        "libcuda.so.1 libamdhip64.so.5 libamdhip64.so.6 libamdhip64.so.7".split(" ", 0)) {
      Files.writeString(folder.resolve(file), "");
    }
    if (doubles == Doubles.HIP && new File("/opt/rocm/lib").exists()) {
      throw new SkipException("ROCm is installed where it cannot be hidden");
    }
    conformance(doubles)
        .env("LD_LIBRARY_PATH", folder.toString())
        .run()
        .assertFailure()
        .assertStderrContains(doubles.backend() + " finds no driver: " + folder)
        .assertStderrContains("LD_LIBRARY_PATH");
  }
}
