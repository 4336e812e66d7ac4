/**
 * Who talks to whom, and about which bytes. Pure arithmetic on ranks and sizes: nothing here knows
 * of plans or allocates.
 */
@NullMarked
package tutti.internal.base.peer;

import org.jspecify.annotations.NullMarked;
