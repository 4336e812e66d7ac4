/**
 * Starts jobs for tests. A test describes a job with {@link tutti.tests.launch.Launch} and examines
 * its {@link tutti.tests.launch.Result}; the job's ranks may run many {@link
 * tutti.tests.launch.Cases} to share the cost of starting JVMs.
 */
package tutti.tests.launch;
