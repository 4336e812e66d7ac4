package tutti.internal.param;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;

/**
 * What the files that people edit have in common: their encoding, line endings, quotes and
 * comments. A # inside quotes or a word starts no comment. Each {@code where} is a FILE:LINE.
 */
public final class TextFile {
  public static final int MAX_BYTES = 256 * 1024;

  private static final char BYTE_ORDER_MARK = 0xfeff;
  private static final char NO_BREAK_SPACE = 0xa0;
  private static final int MAX_QUOTED = 60;

  private TextFile() {}

  /**
   * Returns the lines of a UTF-8 file.
   *
   * @param namedBy the source of the path
   * @param kind what the file should be, such as "parameter file"
   */
  public static List<String> lines(String path, String namedBy, String kind) {
    String text =
        textOf(path, namedBy, kind)
            .replace(BYTE_ORDER_MARK, ' ')
            .replace(NO_BREAK_SPACE, ' ')
            .replace("\r\n", "\n")
            .replace('\r', '\n');
    return List.of(text.split("\n", -1)); // one plain character compiles no pattern
  }

  /** Returns the words before any comment. Quotes make one word of what they hold. */
  public static List<String> words(String line, String where) {
    List<String> words = new ArrayList<>();
    for (String rest = line.strip(); !isBlankOrComment(rest); ) {
      int end = 0;
      if (isQuoted(rest)) {
        end = rest.indexOf(rest.charAt(0), 1) + 1;
      }
      while (end < rest.length() && !Character.isWhitespace(rest.charAt(end))) {
        end++;
      }
      String word = rest.substring(0, end);
      words.add(value(word, where));
      boolean commentFollows = isQuoted(word) && word.indexOf(word.charAt(0), 1) < end - 1;
      rest = commentFollows ? "" : rest.substring(end).strip();
    }
    return words;
  }

  /** Takes off spaces, quotes and a comment. */
  static String value(String raw, String where) {
    String text = raw.strip();
    if (isQuoted(text)) {
      int close = text.indexOf(text.charAt(0), 1);
      if (close < 0 || !isBlankOrComment(text.substring(close + 1).strip())) {
        throw malformed(where, text, "is badly quoted; put one pair of quotes around all of it");
      }
      return text.substring(1, close);
    }
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) == '#' && (i == 0 || Character.isWhitespace(text.charAt(i - 1)))) {
        return text.substring(0, i).strip();
      }
    }
    return text;
  }

  static boolean isBlankOrComment(String stripped) {
    return stripped.isEmpty() || stripped.startsWith("#");
  }

  private static boolean isQuoted(String text) {
    return text.startsWith("\"") || text.startsWith("'");
  }

  private static String textOf(String path, String namedBy, String kind) {
    byte[] bytes;
    // Reading one byte past the limit also stops on a pipe or device, which has no length to ask.
    try (InputStream in = new FileInputStream(path)) {
      bytes = in.readNBytes(MAX_BYTES + 1);
    } catch (IOException e) {
      String remedy = "; name a file that every rank can read";
      throw new Failure(ErrorClass.ARG, namedBy + ": cannot read " + e.getMessage() + remedy, e);
    }
    if (bytes.length > MAX_BYTES) {
      String limit = Sizes.format(MAX_BYTES);
      throw new Failure(
          ErrorClass.ARG,
          namedBy + ": " + path + " is over the limit of " + limit + "; name a " + kind);
    }
    String text = new String(bytes, StandardCharsets.UTF_8);
    if (text.indexOf(0) >= 0) {
      throw new Failure(
          ErrorClass.ARG, namedBy + ": " + path + " is UTF-16 or not text; save it as UTF-8");
    }
    return text;
  }

  /** Returns the failure for a line or a part of one. */
  public static Failure malformed(String where, String text, String complaint) {
    String shown = text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text;
    return new Failure(ErrorClass.ARG, where + ": \"" + shown + "\" " + complaint);
  }
}
