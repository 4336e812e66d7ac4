package tutti.internal.testjob;

import java.io.Serializable;
import java.util.Map;
import java.util.stream.Collectors;

/** The test JVM's message to a rank: a test, and the system properties to run it with. */
record Request(RankTest test, Map<String, String> properties) implements Serializable {
  static Request of(RankTest test) {
    return new Request(test, systemProperties());
  }

  static Map<String, String> systemProperties() {
    return System.getProperties().entrySet().stream()
        .filter(entry -> entry.getKey() instanceof String && entry.getValue() instanceof String)
        .collect(Collectors.toMap(e -> (String) e.getKey(), e -> (String) e.getValue()));
  }
}
