/** Jobs that end badly, what they leave behind, and what other users can see of a job. */
package tutti.tests.dying;
