package tutti.tests.tools;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.testng.annotations.Test;
import tutti.tests.launch.Launch;
import tutti.tests.launch.OnDevice;
import tutti.tests.launch.Project;

/** Each example finds its known answer on three ranks, which divide none of the problems evenly. */
public class ExamplesTest {
  private static String outputOf(String example) {
    return outputOf(Launch.of("examples." + example));
  }

  private static String outputOf(Launch example) {
    return example
        .classPath(Project.built("examples/target/classes"))
        .ranks(3)
        .run()
        .assertSuccess()
        .stdout();
  }

  @Test
  public void pi() {
    assertEquals(outputOf("Pi"), "pi = 3.1415926536 (ranks: 3)\n");
  }

  @Test
  public void kMeans() {
    assertEquals(
        outputOf("KMeans").lines().toList(),
        List.of(
            "centre (2.0, 2.0)", "centre (2.0, 8.0)", "centre (8.0, 3.0)", "centre (9.0, 9.0)"));
  }

  @Test
  public void gradientAveraging() {
    Launch example = Launch.of("examples.GradientAveraging");
    String output = outputOf(OnDevice.of("opencl", "plan").configure(example));
    Matcher line = Pattern.compile("128 weights, largest error (\\S+)\n").matcher(output);
    assertTrue(line.matches() && Double.parseDouble(line.group(1)) < 1e-4, output);
  }

  @Test
  public void conjugateGradient() {
    String output = outputOf("ConjugateGradient");
    Matcher line = Pattern.compile("(\\d+) steps, largest error (\\S+)\n").matcher(output);
    assertTrue(line.matches(), output);
    // The condition number, 401, allows 300 steps and an error of 100 times the residual.
    assertTrue(Integer.parseInt(line.group(1)) < 300, output);
    assertTrue(Double.parseDouble(line.group(2)) < 1e-7, output);
  }
}
