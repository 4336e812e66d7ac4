/** A third party's collective component. It needs nothing of Tutti but {@code tutti.spi}. */
@NullMarked
package org.example.star;

import org.jspecify.annotations.NullMarked;
