/** Algorithms for the reduce-scatters, with equal or differing blocks. */
@NullMarked
package tutti.internal.base.reducescatter;

import org.jspecify.annotations.NullMarked;
