/** Algorithms for alltoall, alltoallv and alltoallw. */
@NullMarked
package tutti.internal.base.alltoall;

import org.jspecify.annotations.NullMarked;
