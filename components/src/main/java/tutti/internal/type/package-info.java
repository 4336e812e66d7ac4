/**
 * Datatypes: MPI's type maps, their bounds, and moving their bytes to and from a packed stream. A
 * {@link tutti.internal.type.Layout} is the face; the rest are its parts.
 */
@NullMarked
package tutti.internal.type;

import org.jspecify.annotations.NullMarked;
