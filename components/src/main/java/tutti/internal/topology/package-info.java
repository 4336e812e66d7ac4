/**
 * Where on its host a process runs, and which GPUs and NICs are near it. The facts come from hwloc,
 * which is loaded only when asked.
 */
@NullMarked
package tutti.internal.topology;

import org.jspecify.annotations.NullMarked;
