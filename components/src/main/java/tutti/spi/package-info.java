/**
 * What a collective component implements and is given. A component opens a {@link
 * tutti.spi.CollModule} for each communicator; the module's {@link tutti.spi.Rule}s say which
 * {@link tutti.spi.Algorithm} serves which calls.
 */
@NullMarked
package tutti.spi;

import org.jspecify.annotations.NullMarked;
