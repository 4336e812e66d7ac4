package tutti.tests.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.testng.SkipException;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.tests.launch.Project;

/** Holds the declarations of CUDA, NVRTC and HIP against the vendors' headers. */
public final class CudaDeclarationsTest {
  private record Slip(String right, String wrong, String noticedAs) {}

  private static final List<Slip> SLIPS =
      List.of(
          new Slip("reserved[64]", "reserved[60]", "type ipc_handle"),
          new Slip("X(UNTIMED, 2,", "X(UNTIMED, 1,", "constant "),
          new Slip("hipFree, cu_address)", "hipFree, int)", "(*)("));

  private static final Slip OLD_SYMBOL = new Slip("cuMemFree_v2", "cuMemFree", "version cuMemFree");

  @DataProvider
  Object[][] libraries() {
    return new Object[][] {
      {"CUDA", "cuda.h"}, {"NVRTC", "nvrtc.h"}, {"HIP", "hip/hip_runtime_api.h"},
    };
  }

  @Test(dataProvider = "libraries")
  public void theyAgreeAndSlipsAreNoticed(String library, String header) throws IOException {
    Path headers =
        Stream.of(System.getenv("CUDA_HOME"), "/usr/local/cuda", "/opt/rocm", "/usr")
            .map(home -> Path.of(home + "/include"))
            .filter(folder -> Files.exists(folder.resolve(header)))
            .findFirst()
            .orElseThrow(() -> new SkipException(header + " is not installed"));
    String table = Files.readString(Project.built("coll-gpu/src/main/c/cuda_api.h"));
    assertEquals(complaints(library, headers, table), "");

    List<Slip> slips = new ArrayList<>(SLIPS);
    if (!library.equals("HIP")) {
      slips.add(OLD_SYMBOL);
    }
    for (Slip slip : slips) {
      table = table.replace(slip.right(), slip.wrong());
    }
    String complaints = complaints(library, headers, table);
    for (Slip slip : slips) {
      assertTrue(complaints.contains(slip.noticedAs()), slip + " passes\n" + complaints);
    }
  }

  private static String complaints(String library, Path headers, String table) throws IOException {
    Path folder = Files.createDirectories(Project.built("tests/target").resolve("cuda-api"));
    Files.writeString(folder.resolve("cuda_api.h"), table);
    String jdk = System.getProperty("java.home") + "/include";
    ProcessBuilder command =
        new ProcessBuilder(
            "c++",
            "-std=c++17",
            "-fsyntax-only",
            "-w",
            "-D" + library,
            "-I" + folder,
            "-I" + headers,
            "-I" + jdk,
            "-I" + jdk + "/linux",
            "-I" + Project.built("coll-gpu/target/native/include"),
            Project.built("tests/src/test/c/gpu/check_cuda_api.cc").toString());
    Process compiler;
    try {
      compiler = command.redirectErrorStream(true).start();
    } catch (IOException e) {
      throw new SkipException("no C++ compiler is installed", e);
    }
    String output = new String(compiler.getInputStream().readAllBytes(), UTF_8);
    return compiler.onExit().join().exitValue() == 0 ? "" : "it does not compile:\n" + output;
  }
}
