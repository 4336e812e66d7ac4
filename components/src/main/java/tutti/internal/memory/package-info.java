/** Users' arrays and buffers, and Tutti's own native memory, behind one way of naming bytes. */
@NullMarked
package tutti.internal.memory;

import org.jspecify.annotations.NullMarked;
