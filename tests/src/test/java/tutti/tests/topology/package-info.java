/** Tests of choosing GPUs and NICs, on hosts in XML and among hundreds of interfaces. */
package tutti.tests.topology;
