package tutti.internal.param;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tutti.internal.ErrorClass;
import tutti.internal.Failure;
import tutti.spi.Parameter;
import tutti.spi.Parameters;

/**
 * The values of parameters in one process. By falling precedence they come from {@code
 * -Dtutti.name}, {@code TUTTI_NAME}, {@code mpirun --mca name}, the parameter file and the default.
 * Safe for use by many threads.
 */
public final class Settings implements Parameters {
  public static final Parameter<String> FILE =
      Parameter.text(
          "param_file",
          "~/.tutti/params.conf",
          "The file of name = value lines to read. Only the default may be missing. Empty reads"
              + " no file.");

  private static final String PROPERTY = "tutti.";
  private static final String VARIABLE = "TUTTI_";
  private static final String MCA_VARIABLE = "OMPI_MCA_";
  private static final String MCA_OPTION = "--mca ";

  /** Open MPI has no such names, and a check that is silently off would pass for a clean result. */
  private static final String MCA_OF_OURS = MCA_VARIABLE + "diag";

  private static final String NO_FILE = "/dev/null";

  /** What looks like a space or like nothing, yet is not white space to Java. */
  private static final String ODD_SPACES = "\u00a0\u2007\u202f\u200b\u2060\ufeff";

  private final Properties properties;
  private final Map<String, String> environment;
  private final Map<String, Assignment> file;
  private final Map<Parameter<?>, Object> parsed = new ConcurrentHashMap<>();

  /** A value as it was typed, and where. */
  record Assignment(String text, String source) {}

  Settings(Properties properties, Map<String, String> environment) {
    this.properties = properties;
    this.environment = environment;
    this.file = readFile();
  }

  /** Returns this process's settings. Throws a failure if the parameter file is unfit. */
  public static Settings load() {
    return new Settings(System.getProperties(), System.getenv());
  }

  /** Returns settings that hold these values, as if from system properties, and no others. */
  public static Settings of(Map<String, String> values) {
    Properties properties = new Properties();
    properties.setProperty(PROPERTY + FILE.name(), "");
    for (Map.Entry<String, String> value : values.entrySet()) {
      properties.setProperty(PROPERTY + value.getKey(), value.getValue());
    }
    return new Settings(properties, Map.of());
  }

  @Override
  @SuppressWarnings("unchecked") // each entry of parsed holds its own key's type
  public <T> T get(Parameter<T> parameter) {
    Object value = parsed.get(parameter);
    if (value == null) {
      T fresh = parse(parameter);
      value = parsed.putIfAbsent(parameter, fresh);
      if (value == null) {
        return fresh;
      }
    }
    return (T) value;
  }

  /** Returns "default", "-Dtutti.x", "TUTTI_X", "--mca x" or "FILE:LINE". */
  public String sourceOf(Parameter<?> parameter) {
    Assignment assignment = find(parameter.name());
    return assignment == null ? "default" : assignment.source();
  }

  /** Tells whether a value may have been meant for Open MPI, whose options Tutti shares. */
  public boolean isFromMca(Parameter<?> parameter) {
    return sourceOf(parameter).startsWith(MCA_OPTION);
  }

  /** Parses every known parameter, having first warned of unknown names if asked to. */
  public void check(List<Parameter<?>> known, boolean warn) {
    if (warn) {
      for (String warning : warnings(known)) {
        System.err.println("tutti: warning: " + warning);
      }
    }
    for (Parameter<?> parameter : known) {
      get(parameter);
    }
  }

  /** Describes each unknown name. Of {@code --mca}, only those that cannot be Open MPI's. */
  List<String> warnings(List<Parameter<?>> known) {
    List<String> names = new ArrayList<>();
    names.add(FILE.name());
    for (Parameter<?> parameter : known) {
      names.add(parameter.name());
    }
    List<String> warnings = new ArrayList<>();
    for (String key : properties.stringPropertyNames()) {
      if (key.regionMatches(true, 0, PROPERTY, 0, PROPERTY.length())
          && !(key.startsWith(PROPERTY) && names.contains(key.substring(PROPERTY.length())))) {
        String nearest = Spelling.nearest(key.substring(PROPERTY.length()), names);
        warnings.add(unknown("-D" + key, "-D" + PROPERTY + nearest));
      }
    }
    for (String key : environment.keySet()) {
      if (key.startsWith(VARIABLE)) {
        String name = key.substring(VARIABLE.length()).toLowerCase(Locale.ROOT);
        if (!names.contains(name) || !key.equals(variableOf(name))) {
          warnings.add(unknown(key, variableOf(Spelling.nearest(name, names))));
        }
      } else if (key.startsWith(MCA_OF_OURS)) {
        String name = key.substring(MCA_VARIABLE.length());
        if (!names.contains(name)) {
          warnings.add(unknown(MCA_OPTION + name, MCA_OPTION + Spelling.nearest(name, names)));
        }
      }
    }
    for (Map.Entry<String, Assignment> line : file.entrySet()) {
      String name = line.getKey();
      if (!names.contains(name)) {
        String where = line.getValue().source();
        warnings.add(unknown(where + ": " + name, Spelling.nearest(name, names)));
      }
    }
    return warnings;
  }

  private static String unknown(String given, String nearest) {
    return given + " is not a parameter and is ignored; the nearest is " + nearest;
  }

  private <T> T parse(Parameter<T> parameter) {
    Assignment assignment = find(parameter.name());
    if (assignment == null) {
      return parameter.defaultValue();
    }
    try {
      return parameter.parse(assignment.text());
    } catch (IllegalArgumentException e) {
      throw new Failure(ErrorClass.ARG, assignment.source() + ": " + e.getMessage());
    }
  }

  private @Nullable Assignment find(String name) {
    Assignment assignment = findOutsideFile(name);
    return assignment != null ? assignment : file.get(name);
  }

  /** An empty environment variable counts as unset, as it does in most shell scripts. */
  private @Nullable Assignment findOutsideFile(String name) {
    String text = properties.getProperty(PROPERTY + name);
    if (text != null) {
      return new Assignment(plainSpaces(text), "-D" + PROPERTY + name);
    }
    text = plainSpaces(environment.getOrDefault(variableOf(name), ""));
    if (!text.isBlank()) {
      return new Assignment(text, variableOf(name));
    }
    text = plainSpaces(environment.getOrDefault(MCA_VARIABLE + name, ""));
    return text.isBlank() ? null : new Assignment(text, MCA_OPTION + name);
  }

  /** Makes plain spaces of those that come with text pasted from a web page or a document. */
  static String plainSpaces(String text) {
    String plain = text;
    for (int i = 0; i < ODD_SPACES.length() && !plain.isEmpty(); i++) {
      plain = plain.replace(ODD_SPACES.charAt(i), ' ');
    }
    return plain;
  }

  private static String variableOf(String name) {
    return VARIABLE + name.toUpperCase(Locale.ROOT);
  }

  /** Returns the path in a parameter, whether or not there is such a file. */
  public String pathOf(Parameter<String> parameter) {
    return expand(get(parameter));
  }

  /** Returns the file to read for a parameter: none for empty, /dev/null or a missing default. */
  public @Nullable String fileOf(Parameter<String> parameter) {
    return fileOf(parameter, find(parameter.name()));
  }

  private @Nullable String fileOf(Parameter<String> parameter, @Nullable Assignment named) {
    String path = expand(named == null ? parameter.defaultValue() : named.text().strip());
    return path.isEmpty() || path.equals(NO_FILE) || (named == null && !new File(path).exists())
        ? null
        : path;
  }

  /** No shell expands the tilde of -Dtutti.param_file=~/x. */
  private String expand(String path) {
    if (!path.startsWith("~/")) {
      return path;
    }
    String home = environment.get("HOME");
    return (home != null ? home : properties.getProperty("user.home")) + path.substring(1);
  }

  private Map<String, Assignment> readFile() {
    Assignment named = findOutsideFile(FILE.name());
    String path = fileOf(FILE, named);
    return path == null
        ? Map.of()
        : ParameterFile.read(path, named == null ? FILE.name() : named.source());
  }
}
