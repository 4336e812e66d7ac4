/** The arithmetic of groups, on arrays of distinct process ids in rank order. */
@NullMarked
package tutti.internal.group;

import org.jspecify.annotations.NullMarked;
