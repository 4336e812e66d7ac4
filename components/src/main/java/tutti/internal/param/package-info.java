/**
 * Finds the values of parameters in system properties, the environment and a file. All of it runs
 * in {@code Init}, so it loads few classes, and none for a source that is not in use.
 */
@NullMarked
package tutti.internal.param;

import org.jspecify.annotations.NullMarked;
