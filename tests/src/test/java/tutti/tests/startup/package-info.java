/** Start-up under faults injected from outside: it throws, leaks nothing and can be tried again. */
@NullMarked
package tutti.tests.startup;

import org.jspecify.annotations.NullMarked;
