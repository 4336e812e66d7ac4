/** Algorithms for barrier. */
@NullMarked
package tutti.internal.base.barrier;

import org.jspecify.annotations.NullMarked;
