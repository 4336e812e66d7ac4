/** What components know of the job that the launcher started. */
@NullMarked
package tutti.internal.job;

import org.jspecify.annotations.NullMarked;
