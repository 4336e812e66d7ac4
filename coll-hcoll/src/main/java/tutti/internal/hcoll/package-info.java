/**
 * Collectives through shared memory. The protocol and the copying are in C; Java leases the memory,
 * keeps each communicator's operations in order, and resumes them.
 */
@NullMarked
package tutti.internal.hcoll;

import org.jspecify.annotations.NullMarked;
