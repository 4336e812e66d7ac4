/** Loads the native libraries that the jar carries. */
@NullMarked
package tutti.internal.jni;

import org.jspecify.annotations.NullMarked;
