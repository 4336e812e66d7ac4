/** Start-up under faults injected from outside: it throws, leaks nothing and can be tried again. */
package tutti.tests.startup;
