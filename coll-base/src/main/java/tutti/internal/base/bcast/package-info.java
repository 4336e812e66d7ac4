/** Algorithms for bcast. None writes to the root's message. */
@NullMarked
package tutti.internal.base.bcast;

import org.jspecify.annotations.NullMarked;
