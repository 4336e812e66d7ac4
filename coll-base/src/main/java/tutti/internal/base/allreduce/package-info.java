/**
 * Algorithms for allreduce. Every rank gets the same bits: a byte is either computed once and
 * passed on, or computed everywhere from the same operands in the same order.
 */
@NullMarked
package tutti.internal.base.allreduce;

import org.jspecify.annotations.NullMarked;
