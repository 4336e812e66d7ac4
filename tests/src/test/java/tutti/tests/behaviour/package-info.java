/**
 * Black-box tests of package {@code mpi}: what programs written for Open MPI's bindings rely on,
 * and what MPI 3.1 promises. A topic is a class of cases that all ranks of one job run; the classes
 * whose names end in {@code Test} launch the jobs.
 */
package tutti.tests.behaviour;
