/** Holds the public surface to its recorded baseline, and to having Javadoc. */
package tutti.tests.api;
