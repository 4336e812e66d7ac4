/** What the framework knows of a GPU, and how device memory is staged through the host. */
@NullMarked
package tutti.internal.device;

import org.jspecify.annotations.NullMarked;
