/**
 * The running MPI library behind package {@code mpi}: start-up and shut-down, communicators, and
 * point-to-point calls.
 */
@NullMarked
package tutti.internal.runtime;

import org.jspecify.annotations.NullMarked;
