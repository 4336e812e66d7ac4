package tutti.internal.launch;

import org.jspecify.annotations.Nullable;

/**
 * Reads {@code PMI_process_mapping}, such as {@code (vector,(0,2,4),[(2,1,8),3]x2)}. An item is a
 * block (first host, number of hosts, processes on each), one process's host, or a list in
 * brackets, and {@code xN} repeats it. The whole repeats until every process is placed.
 */
final class ProcessMapping {
  private static final String START = "(vector,";
  private static final int DEEPEST = 32;

  private final String text;
  private final int[] hosts;
  private int position = START.length();
  private int placed;

  private ProcessMapping(String text, int size) {
    this.text = text;
    hosts = new int[size];
  }

  /** Returns each process's host, or null if the text has another form. */
  static int @Nullable [] hosts(String text, int size) {
    ProcessMapping mapping = new ProcessMapping(text, size);
    if (!text.startsWith(START) || !mapping.list(')', 0) || mapping.position < text.length()) {
      return null;
    }
    mapping.repeat(0, size);
    return mapping.hosts;
  }

  private boolean list(char end, int depth) {
    do {
      int start = placed;
      if (!(take('[') ? depth < DEEPEST && list(']', depth + 1) : take('(') ? block() : single())) {
        return false;
      }
      int times = take('x') ? number() : 1;
      if (times < 1) {
        return false;
      }
      repeat(start, times);
    } while (take(','));
    return take(end);
  }

  private boolean block() {
    int first = number();
    int count = take(',') ? number() : -1;
    int each = take(',') ? number() : -1;
    return take(')') && place(first, count, each);
  }

  private boolean single() {
    return place(number(), 1, 1);
  }

  private boolean place(int first, int count, int each) {
    if (first < 0 || count < 1 || each < 1) {
      return false;
    }
    for (int i = 0; i < (long) count * each && placed < hosts.length; i++) {
      hosts[placed++] = first + i / each;
    }
    return true;
  }

  /** Makes what was placed from {@code start} on occur so many times in all. */
  private void repeat(int start, int times) {
    int period = placed - start;
    long end = Math.min(hosts.length, start + (long) period * times);
    for (; placed < end; placed++) {
      hosts[placed] = hosts[placed - period];
    }
  }

  private int number() {
    int start = position;
    while (position < text.length() && Character.isDigit(text.charAt(position))) {
      position++;
    }
    return PmiWire.number(text.substring(start, position));
  }

  private boolean take(char expected) {
    boolean found = position < text.length() && text.charAt(position) == expected;
    position += found ? 1 : 0;
    return found;
  }
}
