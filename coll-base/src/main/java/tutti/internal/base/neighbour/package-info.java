/** The neighbourhood collectives, which all have one algorithm. */
@NullMarked
package tutti.internal.base.neighbour;

import org.jspecify.annotations.NullMarked;
