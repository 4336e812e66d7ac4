package tutti.internal.param;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.internal.param.Settings.Assignment;

/** Reads a UTF-8 file of {@code name = value} lines. Of two lines for one name the later holds. */
final class ParameterFile {
  static final int MAX_BYTES = 256 * 1024;

  private static final char BYTE_ORDER_MARK = 0xfeff;
  private static final char NO_BREAK_SPACE = 0xa0;
  private static final int MAX_QUOTED = 60;

  private ParameterFile() {}

  /** Returns the file's values by lower-case name. {@code namedBy} is the source of its path. */
  static Map<String, Assignment> read(String path, String namedBy) {
    String text =
        textOf(path, namedBy)
            .replace(BYTE_ORDER_MARK, ' ')
            .replace(NO_BREAK_SPACE, ' ')
            .replace("\r\n", "\n")
            .replace('\r', '\n');
    Map<String, Assignment> values = new LinkedHashMap<>();
    String[] lines = text.split("\n", -1); // one plain character compiles no pattern
    for (int i = 0; i < lines.length; i++) {
      String line = lines[i].strip();
      if (line.isEmpty() || line.startsWith("#")) {
        continue;
      }
      String where = path + ":" + (i + 1);
      int equals = line.indexOf('=');
      if (equals <= 0) {
        throw malformed(where, line, "is not an assignment; write name = value");
      }
      String name = valueOf(line.substring(0, equals), where).toLowerCase(Locale.ROOT);
      if (name.equals(Settings.FILE.name())) {
        throw malformed(where, line, "cannot name another file; copy that file's lines here");
      }
      values.put(name, new Assignment(valueOf(line.substring(equals + 1), where), where));
    }
    return values;
  }

  /** Takes off spaces, quotes and a comment. A # inside quotes or a word starts no comment. */
  private static String valueOf(String raw, String where) {
    String text = raw.strip();
    if (text.startsWith("\"") || text.startsWith("'")) {
      int close = text.indexOf(text.charAt(0), 1);
      String rest = text.substring(close + 1).strip();
      if (close < 0 || !(rest.isEmpty() || rest.startsWith("#"))) {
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

  private static String textOf(String path, String namedBy) {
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
          namedBy + ": " + path + " is over the limit of " + limit + "; name a parameter file");
    }
    String text = new String(bytes, StandardCharsets.UTF_8);
    if (text.indexOf(0) >= 0) {
      throw new Failure(
          ErrorClass.ARG, namedBy + ": " + path + " is UTF-16 or not text; save it as UTF-8");
    }
    return text;
  }

  private static Failure malformed(String where, String text, String complaint) {
    String shown = text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text;
    return new Failure(ErrorClass.ARG, where + ": \"" + shown + "\" " + complaint);
  }
}
