/** Dynamic processes: spawning, ports, names and disconnecting. */
package tutti.tests.dynamic;
