/**
 * The one lifecycle of every operation, point-to-point or collective, and the progress that drives
 * it. Everything here runs under {@link tutti.internal.op.Progress}'s lock.
 */
@NullMarked
package tutti.internal.op;

import org.jspecify.annotations.NullMarked;
