/** What cached attributes are made of: keyvals, and values frozen by serialization. */
@NullMarked
package tutti.internal.attribute;

import org.jspecify.annotations.NullMarked;
