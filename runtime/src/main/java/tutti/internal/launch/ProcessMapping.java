package tutti.internal.launch;

import org.jspecify.annotations.Nullable;

/**
 * Reads {@code PMI_process_mapping}. In {@code (vector,(0,2,4),(2,1,8))} each block gives a first
 * host, a number of hosts and the processes on each. The blocks repeat until all are placed.
 */
final class ProcessMapping {
  private static final String START = "(vector,";

  private ProcessMapping() {}

  /** Returns each process's host, or null if the text has another form. */
  static int @Nullable [] hosts(String mapping, int size) {
    if (!mapping.startsWith(START) || !mapping.endsWith("))")) {
      return null;
    }
    String[] words = mapping.substring(START.length(), mapping.length() - 1).split(",", -1);
    if (words.length % 3 != 0) {
      return null;
    }
    int[] numbers = new int[words.length];
    for (int i = 0; i < words.length; i += 3) {
      String first = words[i];
      String last = words[i + 2];
      if (!first.startsWith("(") || !last.endsWith(")")) {
        return null;
      }
      numbers[i] = PmiWire.number(first.substring(1));
      numbers[i + 1] = PmiWire.number(words[i + 1]);
      numbers[i + 2] = PmiWire.number(last.substring(0, last.length() - 1));
      if (numbers[i] < 0 || numbers[i + 1] < 1 || numbers[i + 2] < 1) {
        return null;
      }
    }
    int[] hosts = new int[size];
    for (int process = 0, i = 0; process < size; i = (i + 3) % numbers.length) {
      long places = (long) numbers[i + 1] * numbers[i + 2];
      for (int place = 0; place < places && process < size; place++) {
        hosts[process++] = numbers[i] + place / numbers[i + 2];
      }
    }
    return hosts;
  }
}
