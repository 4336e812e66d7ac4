package tutti.internal.gpu.backend;

import static org.testng.Assert.assertTrue;

import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.internal.ErrorClass;
import tutti.internal.datatype.Element;
import tutti.internal.device.Device;
import tutti.internal.device.Stream;
import tutti.internal.reduce.Operator;

/** The OpenCL back end on the machine's own driver, which is PoCL where there is no GPU. */
public class OpenClTest {
  private DeviceFixture fixture;

  @BeforeClass
  public void open() {
    fixture = new DeviceFixture(new OpenCl().open(0));
  }

  @AfterClass
  public void close() {
    fixture.close();
  }

  @Test
  public void keepsTheContract() {
    new DeviceChecks(fixture).contract();
  }

  /** A kernel takes a second to build, so these stand for the rest. */
  @DataProvider
  public Object[][] samples() {
    return new Object[][] {
      {Operator.PROD, Element.BYTE},
      {Operator.MIN, Element.DOUBLE},
      {Operator.PROD, Element.FLOAT_COMPLEX},
      {Operator.MINLOC, Element.DOUBLE_INT}
    };
  }

  @Test(dataProvider = "samples")
  public void reducesAsTheHostDoes(Operator operator, Element element) {
    new ReductionChecks(fixture, operator, element).shapes();
  }

  @Test
  public void roundsFloat16AsTheHostDoes() {
    RoundingChecks checks = new RoundingChecks(fixture, Element.FLOAT16);
    checks.everyHalf(Operator.SUM);
    checks.divisions();
  }

  @Test(groups = "full")
  public void reducesEverythingAsTheHostDoes() {
    new DeviceChecks(fixture).everyReduction();
  }

  @Test
  public void refusesBuffersThatItCannotUse() {
    Device other = new OpenCl().open(0);
    assertRefused(other.allocate(8), "another OpenCL context");

    assertRefused(Cl.createBuffer(fixture.device.context(), Cl.CL_MEM_READ_ONLY, 8), "READ_WRITE");
  }

  @Test
  public void refusesQueuesThatItCannotUse() {
    Stream foreign = new OpenCl().open(0).stream();
    for (long handle : new long[] {0, 4096, foreign.handle()}) {
      String message =
          DeviceFixture.refused(ErrorClass.ARG, "queue", () -> fixture.device.checkStream(handle));
      assertTrue(message.contains("created in DeviceBuffer.context()"), message);
    }
    foreign.close();
  }

  private void assertRefused(long handle, String words) {
    String message =
        DeviceFixture.refused(
            ErrorClass.BUFFER, words, () -> fixture.device.checkForeign(handle, 8));
    assertTrue(message.contains(words), message);
    Cl.releaseMemory(handle);
  }

  @Test
  public void leavesTheJvmItsSignals() throws Exception {
    Map<String, String> environment =
        Map.of(
            "POCL_CACHE_DIR",
            Programs.folder().toAbsolutePath().toString(),
            "JAVA_TOOL_OPTIONS",
            "-XX:CompileCommand=exclude,*OpenClFaults::takeTraps");
    Programs.java(environment, OpenClFaults.class, "signals");
  }

  @Test
  public void saysThatThereIsNoDriver() throws Exception {
    String none = Programs.folder().toString();
    Programs.java(
        Map.of("OCL_ICD_VENDORS", none, "OCL_ICD_FILENAMES", ""), OpenClFaults.class, "absent");
  }

  @Test
  public void reportsTheFaultsOfADevice() throws Exception {
    Path folder = Programs.folder();
    // The stub makes the faulty library need the real one by a name that is not its own.
    Programs.cc("-shared -Wl,-soname,libOpenCL.so -x c /dev/null -o " + folder + "/stub.so");
    Programs.cc(
        "-shared -fPIC -Wall -Wextra -Werror src/test/c/faulty_opencl.c -Wl,--no-as-needed -ldl "
            + (folder + "/stub.so -o " + folder + "/libOpenCL.so.1"));
    Programs.java(Map.of("LD_LIBRARY_PATH", folder.toString()), OpenClFaults.class, "faulty");
  }

  @Test
  public void declarationsAreThoseOfKhronos() throws Exception {
    StringBuilder text =
        new StringBuilder(
            """
            #define CL_TARGET_OPENCL_VERSION 120
            #include <CL/cl.h>
            #include <CL/cl_ext.h>
            #include "opencl_api.h"
            #define SAME(Result, name, ...) _Static_assert( \\
                __builtin_types_compatible_p(__typeof__(cl##name), Result(__VA_ARGS__)), #name);
            OPENCL_FUNCTIONS(SAME)
            #define IS(name, value) _Static_assert(name == value, #name);
            """);
    for (Field field : Cl.class.getDeclaredFields()) {
      if (field.getName().startsWith("CL_")) {
        text.append("IS(" + field.getName() + ", " + field.get(null) + ")\n");
      }
    }
    Cl.ERRORS.forEach((code, name) -> text.append("IS(" + name + ", " + code + ")\n"));
    Path source = Files.writeString(Programs.folder().resolve("declarations.c"), text);
    Programs.cc("-std=gnu11 -fsyntax-only -Isrc/main/c " + source);
  }
}
