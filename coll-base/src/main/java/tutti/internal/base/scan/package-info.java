/** Algorithms for scan and exscan. */
@NullMarked
package tutti.internal.base.scan;

import org.jspecify.annotations.NullMarked;
