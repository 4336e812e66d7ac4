/** Where on its host a process runs, from hwloc, which is loaded only when asked. */
@NullMarked
package tutti.internal.topology;

import org.jspecify.annotations.NullMarked;
