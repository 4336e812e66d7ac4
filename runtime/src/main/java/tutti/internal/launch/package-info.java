/** Talks to whatever started the job: PMIx under {@code mpirun}, or nobody. */
@NullMarked
package tutti.internal.launch;

import org.jspecify.annotations.NullMarked;
