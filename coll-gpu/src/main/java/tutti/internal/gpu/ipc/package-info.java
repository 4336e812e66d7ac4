/** The path between one host's devices, through scratch that each process exports once. */
@NullMarked
package tutti.internal.gpu.ipc;

import org.jspecify.annotations.NullMarked;
