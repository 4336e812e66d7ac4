/**
 * MPI 3.1 for Java, with the classes, signatures and behaviour of Open MPI's bindings. Start at
 * {@link mpi.MPI}.
 *
 * <p>Wherever a call takes a buffer as an {@code Object}, it accepts a primitive array or a {@link
 * java.nio.Buffer}, heap or direct. Data starts at index 0, whatever a buffer's position; {@link
 * mpi.MPI#slice(double[], int)} gives offsets. This package only validates and delegates.
 */
@NullMarked
package mpi;

import org.jspecify.annotations.NullMarked;
