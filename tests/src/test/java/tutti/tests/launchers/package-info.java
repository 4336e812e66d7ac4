/** The one jar under each launcher, JDK and UCX. */
package tutti.tests.launchers;
