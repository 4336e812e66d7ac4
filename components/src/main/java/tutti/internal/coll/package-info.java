/** Chooses the algorithm for a collective call, and runs the plans that algorithms write. */
@NullMarked
package tutti.internal.coll;

import org.jspecify.annotations.NullMarked;
