/**
 * Whole programs on {@code double[]}, whose steps write their buffers, communicate and read the
 * result. bench/programs.c repeats each in C: a change here needs its counterpart there.
 */
package programs;
