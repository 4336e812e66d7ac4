/**
 * Collectives over levels of ranks: groups within a NUMA domain or socket, the host, and the
 * network. Each is a plan of nested collectives, which the C core runs inside a host and coll-base
 * between hosts.
 */
@NullMarked
package tutti.internal.hcoll.levels;

import org.jspecify.annotations.NullMarked;
