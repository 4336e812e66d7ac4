/**
 * Dynamic processes: ports, published names and spawning. Leaders meet in the launcher's directory,
 * so no job sends to an address until its owner has answered.
 */
@NullMarked
package tutti.internal.dynamic;

import org.jspecify.annotations.NullMarked;
