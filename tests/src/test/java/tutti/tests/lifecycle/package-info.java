/**
 * Tests of what an operation holds and releases, of progress, and of how components come to serve.
 * A test class keeps the program that its ranks run as its {@code main}.
 */
package tutti.tests.lifecycle;
