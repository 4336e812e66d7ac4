/**
 * One contract for every transport, run on shared memory, on UCX and on both mixed, and what
 * programs see of it through package mpi.
 */
@NullMarked
package tutti.tests.transport;

import org.jspecify.annotations.NullMarked;
