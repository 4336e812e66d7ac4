/** The timeline of {@code diag_trace}, and Flight Recorder's events. */
package tutti.tests.timeline;
