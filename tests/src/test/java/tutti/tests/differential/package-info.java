/**
 * Tutti against a second implementation. A generator writes seeded random scenarios as a script,
 * {@code Player} plays it on Tutti and {@code differential.c} on Open MPI, and their answers and
 * files must be the same. {@code -Ddifferential.seed=N} chooses other scenarios.
 */
package tutti.tests.differential;
