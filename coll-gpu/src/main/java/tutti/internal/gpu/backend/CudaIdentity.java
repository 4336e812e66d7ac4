package tutti.internal.gpu.backend;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;

/**
 * What tells one CUDA or HIP device from another. Reading it makes no context.
 *
 * @param busId in lower case, as sysfs has it; empty if the device has none
 */
record CudaIdentity(String name, String busId, long hash) {
  static CudaIdentity of(int gpu) {
    byte[] name = new byte[CudaCalls.TEXT_BYTES];
    byte[] busId = new byte[CudaCalls.TEXT_BYTES];
    byte[] uuid = new byte[CudaCalls.TEXT_BYTES];
    CudaErrors.check(gpu, CudaCalls.identify(gpu, name, busId, uuid), "tell its name");
    // MIG instances share a bus address, and not every AMD device has a UUID of its own.
    long hash = 0xcbf29ce484222325L;
    for (byte[] part : List.of(uuid, busId, bootId())) {
      for (byte next : part) {
        hash = (hash ^ (next & 0xff)) * 0x100000001b3L;
      }
    }
    return new CudaIdentity(text(name), text(busId).toLowerCase(Locale.ROOT), hash);
  }

  private static String text(byte[] zeroPadded) {
    return new String(zeroPadded, ISO_8859_1).trim();
  }

  private static byte[] bootId() {
    try (InputStream in = new FileInputStream("/proc/sys/kernel/random/boot_id")) {
      return in.readNBytes(CudaCalls.TEXT_BYTES);
    } catch (IOException e) {
      return new byte[0];
    }
  }
}
