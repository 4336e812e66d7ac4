/** Jobs that hang, or only seem to, and what Tutti says about them. */
package tutti.tests.hang;
