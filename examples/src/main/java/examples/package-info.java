/**
 * Programs to learn from. Each runs on any number of ranks and prints a result that can be checked.
 * After {@code scripts/build}, in the project's root:
 *
 * <pre>mpirun -n 2 java -cp dist/target/mpi.jar:examples/target/classes examples.KMeans</pre>
 */
@NullMarked
package examples;

import org.jspecify.annotations.NullMarked;
