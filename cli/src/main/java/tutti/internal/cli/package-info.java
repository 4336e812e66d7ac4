/** The commands of {@code java -jar mpi.jar}. */
@NullMarked
package tutti.internal.cli;

import org.jspecify.annotations.NullMarked;
