package tutti.tests.structure;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.testng.annotations.Test;
import tutti.tests.launch.Job;
import tutti.tests.launch.Project;

/** Every link in the manual leads to a file of the project, and to a heading if it names one. */
public class LinksTest {
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");

  @Test
  public void theManualsLinksResolve() throws IOException {
    List<String> broken = new ArrayList<>();
    for (Path folder : List.of(Project.built("."), Project.built("docs"))) {
      try (Stream<Path> files = Files.list(folder)) {
        for (Path page : files.filter(file -> file.toString().endsWith(".md")).toList()) {
          broken.addAll(brokenLinks(page));
        }
      }
    }
    assertTrue(broken.isEmpty(), String.join("\n", broken) + "\n");
  }

  @Test
  public void aMissingFileOrHeadingIsFound() throws IOException {
    Path folder = Files.createTempDirectory("tutti-links");
    try {
      String text =
          """
          ## The `mpi.jar` of JDK 25
          [1](#the-mpijar-of-jdk-25) [2](a.md) [3](b.md) [4](a.md#comment)
          ```sh
          # Comment
          ```
          """;
      assertEquals(
          brokenLinks(Files.writeString(folder.resolve("a.md"), text)),
          List.of("a.md: ](b.md)", "a.md: ](a.md#comment)"));
    } finally {
      Job.delete(folder);
    }
  }

  private static List<String> brokenLinks(Path page) throws IOException {
    List<String> broken = new ArrayList<>();
    for (var link = LINK.matcher(prose(page)); link.find(); ) {
      Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
      String anchor = link.group(2);
      if (!Files.exists(target) || (anchor != null && !anchors(target).contains(anchor))) {
        broken.add(page.getFileName() + ": " + link.group());
      }
    }
    return broken;
  }

  /** Spells headings as GitHub and GitLab do in an address. */
  private static List<String> anchors(Path page) throws IOException {
    return HEADING
        .matcher(prose(page))
        .results()
        .map(heading -> heading.group(1).toLowerCase(Locale.ROOT))
        .map(title -> title.replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  private static String prose(Path page) throws IOException {
    return Files.readString(page).replaceAll("(?ms)^```.*?^```", "");
  }
}
