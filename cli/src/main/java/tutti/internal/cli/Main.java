package tutti.internal.cli;

import mpi.MPIException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;
import tutti.internal.Failure;
import tutti.internal.runtime.Product;

/** The entry point of {@code java -jar mpi.jar}. */
@Command(
    name = "java -jar mpi.jar",
    version = Product.NAME_AND_VERSION,
    description = {
      "Tutti, an MPI runtime for Java. To run a program of your own:",
      "  mpirun -n 4 java -cp mpi.jar:. App"
    },
    subcommands = {InfoCommand.class, TopoCommand.class, BenchCommand.class, TuneCommand.class})
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  private Main() {}

  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Main())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExecutionExceptionHandler(
            (exception, command, parsed) -> {
              if (!(exception instanceof Failure || exception instanceof MPIException)) {
                throw exception;
              }
              command.getErr().println(command.getCommandName() + ": " + exception.getMessage());
              return 1;
            });
  }
}
