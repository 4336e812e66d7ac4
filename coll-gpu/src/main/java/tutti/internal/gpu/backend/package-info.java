/** The GPU libraries, each loaded when first needed, behind one interface. */
@NullMarked
package tutti.internal.gpu.backend;

import org.jspecify.annotations.NullMarked;
