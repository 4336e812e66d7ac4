/** Algorithms for allgather and allgatherv. */
@NullMarked
package tutti.internal.base.allgather;

import org.jspecify.annotations.NullMarked;
