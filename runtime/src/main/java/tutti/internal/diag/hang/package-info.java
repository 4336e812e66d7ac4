/**
 * Says why a job hangs. {@code Deadline} ends a job under {@code diag_timeout}, and {@code
 * RollCall} reports one in which every rank is stuck. Both gather each rank's {@code RankState}, of
 * which {@code Report} is a pure function.
 */
@NullMarked
package tutti.internal.diag.hang;

import org.jspecify.annotations.NullMarked;
