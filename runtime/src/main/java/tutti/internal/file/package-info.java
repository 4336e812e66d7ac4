/**
 * Parallel I/O. Ranks share an {@link tutti.internal.file.OpenFile}, and each read or write of it
 * is the driver of one operation. Everything runs under the runtime's lock but the system calls,
 * which a blocking call makes itself and a non-blocking one leaves to a thread.
 */
@NullMarked
package tutti.internal.file;

import org.jspecify.annotations.NullMarked;
