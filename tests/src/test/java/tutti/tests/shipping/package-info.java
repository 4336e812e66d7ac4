/** Tests of the ways in which users get Tutti: a Maven dependency, and the installed commands. */
package tutti.tests.shipping;
