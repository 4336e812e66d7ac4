/** What every part of Tutti shares: its errors. Nothing in an {@code internal} package is API. */
@NullMarked
package tutti.internal;

import org.jspecify.annotations.NullMarked;
