/** One-sided windows, over every way that an origin reaches a target. */
@NullMarked
package tutti.tests.window;

import org.jspecify.annotations.NullMarked;
