/**
 * Messages between the ranks of one host, through rings in shared memory. The rings and the
 * matching are in C, which ring.h and shm.h describe, so that a message is one native call.
 */
@NullMarked
package tutti.internal.shm;

import org.jspecify.annotations.NullMarked;
