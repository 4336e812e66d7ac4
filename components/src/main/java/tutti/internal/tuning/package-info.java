/**
 * Tuning files: their format, and how their rows enter a communicator's selection table. {@code
 * Init} loads nothing of this package unless there is a file.
 */
@NullMarked
package tutti.internal.tuning;

import org.jspecify.annotations.NullMarked;
