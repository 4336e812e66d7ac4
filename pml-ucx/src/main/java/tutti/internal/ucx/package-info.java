/**
 * Tagged point-to-point messages on UCP, through static JNI methods and a completion stack off the
 * heap.
 */
@NullMarked
package tutti.internal.ucx;

import org.jspecify.annotations.NullMarked;
