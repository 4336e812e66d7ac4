/** Runs a program's own reduction function, which expects typed items, on packed bytes. */
@NullMarked
package tutti.internal.userop;

import org.jspecify.annotations.NullMarked;
