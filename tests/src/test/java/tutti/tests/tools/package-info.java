/** Tests of what surrounds the library: the command line, the examples and the comparison. */
package tutti.tests.tools;
