/** Algorithms for reduce. Both combine operands in rank order, whatever the root. */
@NullMarked
package tutti.internal.base.reduce;

import org.jspecify.annotations.NullMarked;
