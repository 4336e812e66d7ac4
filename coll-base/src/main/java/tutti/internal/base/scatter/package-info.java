/** Algorithms for scatter and scatterv. */
@NullMarked
package tutti.internal.base.scatter;

import org.jspecify.annotations.NullMarked;
