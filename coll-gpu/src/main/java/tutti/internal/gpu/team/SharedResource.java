package tutti.internal.gpu.team;

import java.util.function.Consumer;

/** What a path holds for a communicator, and for the persistent collectives that it has made. */
public interface SharedResource {
  /**
   * Sets it up collectively, and reports on every rank alike whether it may be used. A local
   * failure is reported in that way, and is never thrown.
   */
  void prepare(GpuTeam team, Consumer<Boolean> outcome);

  /**
   * Frees what it holds, without waiting for a peer. It may be unprepared or closed, or {@link
   * #prepare} may have failed.
   */
  void close();
}
