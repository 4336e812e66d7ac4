package tutti.tests.shipping;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * Serves this build's local Maven repository on loopback, without Tutti. Another user gets plugins
 * from it with no network, no copy, and no right to read its folder or way to write to it.
 */
final class Repository implements AutoCloseable {
  private static final Path FILES = Path.of(System.getProperty("project.repository")).normalize();

  private final String secret = "/" + UUID.randomUUID() + "/";
  private final HttpServer server;

  Repository() throws IOException {
    // Otherwise each of a thousand small replies waits for a delayed acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server =
        HttpServer.create(
            new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
    server.createContext(secret, this::serve);
    server.start();
  }

  /** Returns a settings.xml that sends every request here. */
  String settings() {
    String url = "http://127.0.0.1:" + server.getAddress().getPort() + secret;
    return "<settings><mirrors><mirror><id>test</id><mirrorOf>*</mirrorOf>"
        + ("<url>" + url + "</url></mirror></mirrors></settings>");
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String name = exchange.getRequestURI().getPath().substring(secret.length());
      Path file = FILES.resolve(name).normalize();
      if (file.startsWith(FILES)
          && !file.startsWith(FILES.resolve("dev/tutti"))
          && Files.isRegularFile(file)) {
        exchange.sendResponseHeaders(200, Files.size(file));
        Files.copy(file, exchange.getResponseBody());
      } else {
        exchange.sendResponseHeaders(404, -1);
      }
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
