/**
 * Programs to learn from. Each runs on any number of ranks and prints a result that can be checked.
 */
@NullMarked
package examples;

import org.jspecify.annotations.NullMarked;
