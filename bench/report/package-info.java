/** Turns the samples of scripts/compare into a table, JSON and a plot. */
package report;
