/**
 * The contract that every collective module must keep, checked under {@code mpirun}.
 *
 * <p>{@link tutti.tests.contract.ContractTest} launches {@link tutti.tests.contract.Suite} for each
 * module and number of ranks. A case is one {@link tutti.tests.contract.Trial} or a burst of them.
 * All that a trial does follows from the seed and its name, so each rank works out in plain Java
 * what every byte of its buffers must hold, and a failed case replays alone:
 *
 * <pre>
 * mvn verify -Dtest=ContractTest -Dsurefire.failIfNoSpecifiedTests=false \
 *     -Dcontract.seed=SEED -Dcases.only=NAME
 * </pre>
 */
package tutti.tests.contract;
