package tutti.tests.profile;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import com.sun.net.httpserver.HttpServer;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.testng.SkipException;
import org.testng.annotations.Test;
import tutti.tests.launch.Job;
import tutti.tests.launch.Result;

/** The page in headless Chromium, served on loopback so that every request is seen. */
public class BrowserTest {
  private static final String CONSOLE = ":CONSOLE";

  private record Visit(Report dom, String log, List<String> requests) {}

  @Test(groups = "full")
  public void showsTheFiguresAndAsksForNothing() throws IOException {
    if (Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
        .noneMatch(folder -> Files.isExecutable(Path.of(folder, "chromium")))) {
      throw new SkipException("chromium is not on PATH; scripts/test --full installs Debian's");
    }
    String page = Report.of(ProfileTest.tour()).html();
    Visit visit = visit(page);
    assertEquals(visit.requests, List.of("/run.html"));
    assertFalse(visit.log.contains(CONSOLE), visit.log);
    ProfileTest.assertDescribesTheTour(visit.dom);
    visit.dom.assertSays("share", "% in MPI");

    // Were markup to get through, the policy would stop it, and this test would hear of that.
    Visit spoiled =
        visit(page.replace("<main>", "<main><img src=/x><script>document.body.remove()</script>"));
    assertEquals(spoiled.requests, List.of("/run.html"));
    assertTrue(spoiled.log.contains(CONSOLE), spoiled.log);
    spoiled.dom.assertSays("share", "% in MPI");
  }

  private static Visit visit(String page) throws IOException {
    List<String> requests = new CopyOnWriteArrayList<>();
    byte[] body = page.getBytes(StandardCharsets.UTF_8);
    InetAddress loopback = InetAddress.getLoopbackAddress();
    HttpServer server = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
    server.createContext(
        "/",
        exchange -> {
          requests.add(exchange.getRequestURI().getPath());
          exchange.getResponseHeaders().add("Content-Type", "text/html");
          exchange.sendResponseHeaders(200, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    server.start();
    try {
      List<String> command = chromium();
      command.add("http://localhost:" + server.getAddress().getPort() + "/run.html");
      Result result = Job.run(command, Map.of(), Duration.ofMinutes(2)).assertSuccess();
      return new Visit(new Report(result.stdout()), result.stderr(), requests);
    } finally {
      server.stop(0);
    }
  }

  private static List<String> chromium() {
    String line =
        "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync"
            + " --disable-background-networking --disable-component-update --no-proxy-server"
            + " --user-data-dir=chromium --enable-logging=stderr --dump-dom";
    List<String> command = new ArrayList<>(List.of(line.split(" ", -1)));
    command.add("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost");
    if (System.getProperty("user.name").equals("root")) {
      command.add("--no-sandbox");
    }
    return command;
  }
}
