package tutti.internal.gpu.backend;

import java.util.Map;
import org.testng.annotations.Test;

/** No reduction can produce every float, so the conversions of the kernels are also run alone. */
public final class ConversionsTest {
  @Test(groups = "full")
  public void everyInputGivesTheBitsOfTheHost() throws Exception {
    String program = Programs.folder() + "/conversions";
    String host =
        "-I@ -I@/include @/kernels.c @/unary_kernels.c".replace("@", "../components/src/main/c");
    Programs.cc(
        "-std=gnu11 -O2 -Wall -Wextra -Werror src/test/c/conversions.c " + host + " -o " + program);
    Programs.run(Map.of(), program);
  }
}
