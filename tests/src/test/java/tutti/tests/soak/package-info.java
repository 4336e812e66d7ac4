/** Random traffic for a long time, as scripts/soak runs it, and the tests of its verdicts. */
package tutti.tests.soak;
