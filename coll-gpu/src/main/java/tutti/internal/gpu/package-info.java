/** The gpu component: finds this rank's device, and votes on how each collective uses it. */
@NullMarked
package tutti.internal.gpu;

import org.jspecify.annotations.NullMarked;
