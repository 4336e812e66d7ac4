package tutti.spi;

import java.util.List;

/**
 * A pluggable part of the runtime, found by {@link java.util.ServiceLoader}, one for each process.
 * Its constructor does no work: {@code java -jar mpi.jar info} makes one without starting a job.
 */
public interface Component {
  /** Returns the name used in parameters and tables: lower-case letters and digits. */
  String name();

  /** Returns one line that says what the component does. */
  String description();

  /** Returns the default priority. The higher wins; coll-base has 10 and coll-hcoll 90. */
  int priority();

  /** Returns the parameters that the component reads. */
  default List<Parameter<?>> parameters() {
    return List.of();
  }
}
