/**
 * The collectives of an intercommunicator, as plans: messages between the two groups, and whole
 * collectives inside each.
 */
@NullMarked
package tutti.internal.inter;

import org.jspecify.annotations.NullMarked;
