package tutti.internal.hcoll;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tutti.internal.coll.Placement;
import tutti.internal.jni.NativeLibrary;
import tutti.internal.job.Job;
import tutti.internal.job.JobMember;
import tutti.internal.op.Operations;
import tutti.spi.CollComponent;
import tutti.spi.CollModule;
import tutti.spi.Parameter;
import tutti.spi.Parameters;
import tutti.spi.Team;

/** Serves communicators whose ranks share a host. */
public final class HcollComponent implements CollComponent, JobMember {
  private static final Parameter<Integer> REGIONS =
      Parameter.integer(
          "coll_hcoll_regions",
          512,
          1,
          1 << 16,
          "How many communicators of a rank can use shared memory at once; further ones use the base component. Only the pages in use take memory.");

  private @Nullable Arenas arenas;
  private @Nullable NodeProgress progress;
  private int rank;

  @Override
  public String name() {
    return "hcoll";
  }

  @Override
  public String description() {
    return "Native collectives through shared memory";
  }

  @Override
  public int priority() {
    return 90;
  }

  @Override
  public List<Parameter<?>> parameters() {
    return List.of(REGIONS);
  }

  @Override
  public void join(Job job, Parameters parameters, Operations operations) {
    if (job.localProcesses().length > 1) {
      NativeLibrary.load("hcoll", "Rebuild Tutti on this machine, or set coll=^hcoll");
      rank = job.rank();
      arenas = new Arenas(job, parameters.get(REGIONS));
      progress = new NodeProgress(operations);
    }
  }

  @Override
  public void connect() {
    String problem = arenas == null ? null : arenas.attach();
    if (problem != null) {
      System.err.println(
          "tutti: warning: rank "
              + rank
              + " "
              + problem
              + "; its communicators use the slower base collectives. Set coll=^hcoll to silence this");
    }
  }

  @Override
  public @Nullable CollModule open(Team team, Parameters parameters) {
    if (arenas == null
        || progress == null
        || team.nodeCount() > 1
        || team.size() == 1
        || team.size() > Hcoll.MAX_RANKS) {
      return null;
    }
    int[] processes = ((Placement) team).processes();
    for (int process : processes) {
      if (!arenas.reaches(process)) {
        return null;
      }
    }
    return NodeTeam.open(arenas, progress, team.rank(), processes);
  }

  @Override
  public int leases() {
    return arenas == null ? 0 : arenas.leases();
  }

  @Override
  public void leave() {
    if (arenas != null && progress != null) {
      arenas.close();
      progress.close();
    }
  }
}
