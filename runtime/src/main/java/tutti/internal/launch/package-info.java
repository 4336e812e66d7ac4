/** Talks to whatever started the job: by PMIx, by PMI-1, or to nobody. */
@NullMarked
package tutti.internal.launch;

import org.jspecify.annotations.NullMarked;
