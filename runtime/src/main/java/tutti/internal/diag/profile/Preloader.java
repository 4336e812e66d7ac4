package tutti.internal.diag.profile;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.util.Arrays;
import java.util.BitSet;
import tutti.internal.diag.Facts;
import tutti.internal.diag.Reports;
import tutti.internal.diag.Words;
import tutti.internal.op.Observers;
import tutti.internal.op.Site;
import tutti.internal.op.Visit;
import tutti.internal.runtime.Parley;

/**
 * Loads the profiler's classes while Init waits for the launcher. That is most of what a profile
 * costs a short job, and it would otherwise be counted in the program's first call.
 */
public final class Preloader extends Thread {
  private final boolean writesPage;

  private Preloader(boolean writesPage) {
    super("tutti-preload");
    this.writesPage = writesPage;
    setDaemon(true);
  }

  /** Starts a thread that ends within moments, if one can be had. */
  public static void startOn(int rank) {
    try {
      new Preloader(rank == 0).start();
    } catch (OutOfMemoryError noThread) {
      // The classes load when they are needed.
    }
  }

  @Override
  public void run() {
    try {
      load(Profiler.class, Sampler.class, RankProfile.class, Bins.class, Observers.class);
      load(Visit.class, Site.class, Facts.class, Words.class, Team.class, Series.class);
      load(Usage.class, Tally.class, Reports.class, Parley.class, DataOutputStream.class);
      if (writesPage) {
        load(
            JobProfile.class, Lateness.class, CallSite.class, Page.class, Html.class, Charts.class);
        load(DataInputStream.class, BitSet.class);
        // The JDK's sort is a large class.
        Arrays.sort(new long[2]);
      }
    } catch (ClassNotFoundException | LinkageError | OutOfMemoryError e) {
      // If it matters, the thread that needs the class will meet this too, and report it.
    }
  }

  private static void load(Class<?>... hosts) throws ClassNotFoundException {
    for (Class<?> host : hosts) {
      for (Class<?> member : host.getNestMembers()) {
        Class.forName(member.getName());
      }
    }
  }
}
