/**
 * The contract of a point-to-point transport, and how a communicator's messages are addressed on
 * it.
 */
@NullMarked
package tutti.internal.pml;

import org.jspecify.annotations.NullMarked;
