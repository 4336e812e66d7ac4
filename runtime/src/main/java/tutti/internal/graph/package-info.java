/**
 * Virtual topologies: grids, graphs and distributed graphs, and each rank's neighbours in them.
 * Nothing here communicates.
 */
@NullMarked
package tutti.internal.graph;

import org.jspecify.annotations.NullMarked;
