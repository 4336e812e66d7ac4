/** Tests of what {@code mpi.jar} holds and of which of its parts may know which. */
package tutti.tests.structure;
