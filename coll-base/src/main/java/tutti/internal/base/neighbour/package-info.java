/** The neighbourhood collectives. */
@NullMarked
package tutti.internal.base.neighbour;

import org.jspecify.annotations.NullMarked;
