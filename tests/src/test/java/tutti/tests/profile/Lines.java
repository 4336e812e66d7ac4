package tutti.tests.profile;

import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import tutti.tests.launch.Project;

/** A class with as many call sites as a test likes, from a source file with markup in its name. */
final class Lines {
  static final String FILE = "<img src=x onerror=\"a\">.java";

  private Lines() {}

  /** Returns a folder for the class path. The first call is on line 2. */
  static Path compile(int sites) throws IOException {
    String source =
        "class Generated { public static void run() throws Exception {\n"
            + "mpi.MPI.COMM_SELF.barrier();\n".repeat(sites)
            + "}}";
    JavaFileObject file =
        new SimpleJavaFileObject(URI.create("string:///x.java"), JavaFileObject.Kind.SOURCE) {
          @Override
          public URI toUri() {
            return URI.create("string:///%3Cimg%20src=x%20onerror=%22a%22%3E.java");
          }

          @Override
          public CharSequence getCharContent(boolean ignoreEncodingErrors) {
            return source;
          }
        };
    Path folder = Report.folder();
    List<String> options = List.of("-proc:none", "-cp", "" + Project.mpiJar(), "-d", "" + folder);
    var compiler = ToolProvider.getSystemJavaCompiler();
    assertTrue(compiler.getTask(null, null, null, options, null, List.of(file)).call());
    return folder;
  }

  /** Makes each call once, in a rank. */
  static void call() throws ReflectiveOperationException {
    var run = Class.forName("Generated").getMethod("run");
    run.setAccessible(true);
    run.invoke(null);
  }
}
