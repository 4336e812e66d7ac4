package tutti.internal.param;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tutti.internal.param.Settings.Assignment;

/** Reads a file of {@code name = value} lines. Of two lines for one name the later holds. */
final class ParameterFile {
  private ParameterFile() {}

  /** Returns the file's values by lower-case name. {@code namedBy} is the source of its path. */
  static Map<String, Assignment> read(String path, String namedBy) {
    Map<String, Assignment> values = new LinkedHashMap<>();
    List<String> lines = TextFile.lines(path, namedBy, "parameter file");
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i).strip();
      if (TextFile.isBlankOrComment(line)) {
        continue;
      }
      String where = path + ":" + (i + 1);
      int equals = line.indexOf('=');
      if (equals <= 0) {
        throw TextFile.malformed(where, line, "is not an assignment; write name = value");
      }
      String name = TextFile.value(line.substring(0, equals), where).toLowerCase(Locale.ROOT);
      if (name.equals(Settings.FILE.name())) {
        throw TextFile.malformed(
            where, line, "cannot name another file; copy that file's lines here");
      }
      values.put(name, new Assignment(TextFile.value(line.substring(equals + 1), where), where));
    }
    return values;
  }
}
