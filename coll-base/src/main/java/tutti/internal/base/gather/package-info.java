/** Algorithms for gather and gatherv. */
@NullMarked
package tutti.internal.base.gather;

import org.jspecify.annotations.NullMarked;
