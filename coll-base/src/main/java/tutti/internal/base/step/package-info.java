/** What an algorithm is, and the few moves that all algorithms share. */
@NullMarked
package tutti.internal.base.step;

import org.jspecify.annotations.NullMarked;
