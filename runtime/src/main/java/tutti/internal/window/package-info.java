/**
 * One-sided windows. An origin works on a target's memory by itself where it can reach that, and
 * otherwise sends the work to the target. Both ways use the target's one lock and one mutex, so
 * they mix. All of it runs under the runtime's lock.
 */
@NullMarked
package tutti.internal.window;

import org.jspecify.annotations.NullMarked;
