package tutti.internal.gpu.backend;

import org.jspecify.annotations.Nullable;
import tutti.internal.device.Device;

/** A GPU library. Constructing one loads nothing, and a failed load is tried again at next use. */
public interface Backend {
  /** Returns the value of the {@code gpu} parameter that names it. */
  String name();

  /** Loads the library and counts its devices. Throws if it has none, or cannot be loaded. */
  int count();

  /** Returns a device's PCI address, such as {@code 0000:3b:00.0}, or null if it has none. */
  @Nullable String busId(int ordinal);

  /** Opens a device, whose ordinal is below {@link #count}. */
  Device open(int ordinal);
}
