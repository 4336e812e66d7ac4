package tutti.internal.gpu.backend;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.device.Device;
import tutti.internal.jni.NativeLibrary;

/** CUDA's driver API, or HIP, which is the same table of functions under other names. */
public final class Cuda implements Backend {
  /** Indexed by vendor. Guarded by the class's lock. */
  private static final boolean[] loaded = new boolean[2];

  private final int vendor;

  private Cuda(int vendor) {
    this.vendor = vendor;
  }

  /** Returns the back end for NVIDIA's devices. */
  public static Cuda cuda() {
    return new Cuda(CudaCalls.CUDA);
  }

  /** Returns the back end for AMD's devices. */
  public static Cuda hip() {
    return new Cuda(CudaCalls.HIP);
  }

  /** Returns the names to try for a library of ROCm, whose folder the linker may not know. */
  static List<String> rocmFiles(String library) {
    List<String> files = new ArrayList<>();
    for (String folder : List.of("", "/opt/rocm/lib/")) {
      for (int version = 7; version >= 5; version--) {
        files.add(folder + library + ".so." + version);
      }
    }
    return files;
  }

  /** Keeps the first of the loader's errors, and those about files that exist. */
  static void addLoadError(List<String> errors, String file, String error) {
    if (errors.isEmpty() || !error.startsWith(file + ": cannot open shared object")) {
      errors.add(error);
    }
  }

  @Override
  public String name() {
    return vendor == CudaCalls.HIP ? "hip" : "cuda";
  }

  @Override
  public int count() {
    load(vendor);
    long count = CudaCalls.count(vendor);
    if (count > 0) {
      return (int) Math.min(count, CudaCalls.MAX_DEVICES);
    }
    String reason =
        count < 0 ? CudaErrors.explain(vendor, count) : "its driver lists none; run on a GPU node";
    throw new Failure(ErrorClass.OTHER, name() + " finds no device: " + reason);
  }

  @Override
  public @Nullable String busId(int ordinal) {
    String busId = CudaIdentity.of(gpu(ordinal)).busId();
    return busId.isEmpty() ? null : busId;
  }

  @Override
  public Device open(int ordinal) {
    return new CudaDevice(name(), gpu(ordinal));
  }

  private int gpu(int ordinal) {
    Objects.checkIndex(ordinal, count());
    return 2 * ordinal + vendor;
  }

  private static synchronized void load(int vendor) {
    if (loaded[vendor]) {
      return;
    }
    NativeLibrary.loadCore();
    NativeLibrary.load("gpu", "Rebuild Tutti on this machine");
    boolean hip = vendor == CudaCalls.HIP;
    List<String> errors = new ArrayList<>();
    for (String file : hip ? rocmFiles("libamdhip64") : List.of("libcuda.so.1")) {
      String error = CudaCalls.load(vendor, file.getBytes(US_ASCII));
      if (error == null) {
        loaded[vendor] = true;
        return;
      }
      addLoadError(errors, file, error);
    }
    String driver = hip ? "ROCm 5.2 to 7" : "NVIDIA's driver, release 470 or later";
    throw new Failure(
        ErrorClass.OTHER,
        "%s finds no driver: %s; install %s, or add its folder to LD_LIBRARY_PATH"
            .formatted(hip ? "hip" : "cuda", String.join("; ", errors), driver));
  }
}
