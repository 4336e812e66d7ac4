package tutti.internal.gpu.backend;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotNull;
import static org.testng.Assert.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.testng.SkipException;
import org.testng.annotations.Test;
import tutti.internal.datatype.Element;
import tutti.internal.jni.NativeLibrary;
import tutti.internal.reduce.Kernel;
import tutti.internal.reduce.Operator;

/** Looks at what the vendors' real compilers make of the kernels, which takes no device. */
public final class CudaKernelsTest {
  private static final List<DeviceKernel> SAMPLES =
      List.of(
          DeviceKernel.MOVE_RUNS,
          DeviceKernel.of(Operator.PROD, Element.DOUBLE_COMPLEX),
          DeviceKernel.division(Element.FLOAT16),
          DeviceKernel.of(Operator.MINLOC, Element.SHORT_INT));

  private static Collection<DeviceKernel> everyKernel() {
    NativeLibrary.loadCore();
    Map<String, DeviceKernel> kernels = new TreeMap<>();
    kernels.put(DeviceKernel.MOVE_RUNS.name(), DeviceKernel.MOVE_RUNS);
    for (Operator operator : Operator.values()) {
      for (Element element : Element.values()) {
        if (Kernel.of(operator, element) != null) {
          DeviceKernel kernel = DeviceKernel.of(operator, element);
          kernels.put(kernel.name(), kernel);
        }
        if (element.real() != null) {
          kernels.put(DeviceKernel.division(element).name(), DeviceKernel.division(element));
        }
      }
    }
    return kernels.values();
  }

  private static Path tool(String name) {
    String folders = System.getenv("PATH") + ":/usr/local/cuda/bin";
    return Stream.of(folders.split(File.pathSeparator))
        .map(folder -> Path.of(folder, name))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(() -> new SkipException("no CUDA toolkit with " + name + " is installed"));
  }

  private static boolean has(String ptx, String pattern) {
    return Pattern.compile(pattern).matcher(ptx).find();
  }

  @Test
  public void everyKernelHasPtxWithWideLoadsAndExactArithmetic() {
    tool("nvcc");
    for (DeviceKernel kernel : everyKernel()) {
      String name = kernel.name();
      String ptx = CudaKernels.ptx(kernel);
      assertNotNull(ptx, name);
      assertTrue(ptx.contains(".entry " + name + "("), name);
      assertEquals(ptx.indexOf(".entry"), ptx.lastIndexOf(".entry"), name + " is alone");
      assertTrue(has(ptx, "ld\\.global\\.(v4\\..32|v2\\..64)"), name + " loads 16 bytes");
      assertTrue(has(ptx, "st\\.global\\.(v4\\..32|v2\\..64)"), name + " stores 16 bytes");
      assertFalse(has(ptx, "\\.local|\\.func"), name + " needs a stack");
      // The driver may fuse a product and a sum unless they name their rounding.
      assertFalse(
          has(ptx, "fma\\.|div\\.(approx|full)|\\.ftz|(mul|add|sub)\\.f(32|64)"),
          name + " is inexact");
    }
  }

  @Test
  public void samplesAssembleForOldDriversWithoutSpills() throws IOException {
    assemble(SAMPLES);
  }

  @Test(groups = "full")
  public void allAssembleForOldDriversWithoutSpills() throws IOException {
    assemble(everyKernel());
  }

  private static void assemble(Collection<DeviceKernel> kernels) throws IOException {
    tool("nvcc");
    String ptxas = tool("ptxas").toString();
    Path file = Path.of("target", "old.ptx");
    for (DeviceKernel kernel : kernels) {
      String ptx = CudaKernels.forOldDrivers(CudaKernels.ptx(kernel));
      assertTrue(ptx.contains(CudaKernels.OLDEST_PTX + "\n.target"), ptx);
      Files.writeString(file, ptx);
      Process process =
          new ProcessBuilder(ptxas, "-v", "-arch=sm_80", "-o", "target/old.cubin", file.toString())
              .redirectErrorStream(true)
              .start();
      String report = new String(process.getInputStream().readAllBytes(), ISO_8859_1);
      assertEquals(process.onExit().join().exitValue(), 0, report);
      assertTrue(report.contains(" 0 bytes stack frame, 0 bytes spill stores"), report);
    }
  }

  @Test
  public void nvrtcCompilesThem() {
    NativeLibrary.load("gpu", "");
    String home = System.getenv("CUDA_HOME");
    List<String> files = new ArrayList<>(CudaKernels.compilers(CudaCalls.CUDA));
    if (home != null) {
      CudaKernels.compilers(CudaCalls.CUDA).forEach(file -> files.add(home + "/lib/" + file));
    }
    compile(CudaCalls.CUDA, files, "sm_80");
  }

  @Test(groups = "full")
  public void hiprtcCompilesThem() {
    NativeLibrary.load("gpu", "");
    if (Cuda.rocmFiles("libamdhip64").stream()
        .noneMatch(file -> CudaCalls.load(CudaCalls.HIP, file.getBytes(ISO_8859_1)) == null)) {
      throw new SkipException("HIP is not installed");
    }
    compile(CudaCalls.HIP, CudaKernels.compilers(CudaCalls.HIP), "gfx90a");
  }

  private static void compile(int vendor, List<String> files, String architecture) {
    for (String file : files) {
      for (DeviceKernel kernel : SAMPLES) {
        Object result = CudaKernels.compile(vendor, file, kernel, architecture);
        if (result instanceof String complaint && complaint.startsWith(file + ": cannot open")) {
          break;
        }
        assertTrue(result instanceof byte[], result.toString());
        String code = new String((byte[]) result, ISO_8859_1);
        assertTrue(code.contains("\177ELF") && code.contains(kernel.name() + "\0"), kernel.name());
        if (kernel.equals(SAMPLES.get(SAMPLES.size() - 1))) {
          return;
        }
      }
    }
    throw new SkipException("none of " + files + " is installed");
  }
}
