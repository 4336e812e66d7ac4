/** The path through NCCL or RCCL, which is loaded when a communicator first asks for it. */
@NullMarked
package tutti.internal.gpu.nccl;

import org.jspecify.annotations.NullMarked;
