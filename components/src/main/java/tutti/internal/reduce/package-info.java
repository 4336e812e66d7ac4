/**
 * Reductions over packed bytes: the contract that user operations share, and the native kernels of
 * the predefined ones.
 */
@NullMarked
package tutti.internal.reduce;

import org.jspecify.annotations.NullMarked;
