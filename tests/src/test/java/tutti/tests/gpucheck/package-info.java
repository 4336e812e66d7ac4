/**
 * The program behind scripts/gpu-check, and its tests. It needs no build tool or test runner, so
 * that it can travel to a node that has nothing but a GPU's driver.
 */
package tutti.tests.gpucheck;
