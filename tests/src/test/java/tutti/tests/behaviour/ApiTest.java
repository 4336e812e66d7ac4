package tutti.tests.behaviour;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertNotNull;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import org.testng.annotations.Test;
import tutti.tests.launch.Project;

/**
 * Holds package {@code mpi} in the jar against the tables of Open MPI's signatures and constants.
 *
 * <p>A class's rows in {@code api.tsv} are the methods that it declares and its public fields,
 * inherited ones too. Of the modifiers they record access, {@code static} and {@code abstract}.
 */
public class ApiTest {
  /** MPI splits intercommunicators, though Open MPI's bindings cannot. */
  private static final String SPLIT =
      "mpi.Intercomm\tmethod\tpublic\tsplit\tint,int\tmpi.Intercomm\tmpi.MPIException";

  private static final List<String> ADDED_CONSTANTS =
      List.of(
          "mpi.MPI\tfield\tpublic static\tFLOAT16\t-\tmpi.Datatype\t",
          "mpi.MPI\tfield\tpublic static\tBFLOAT16\t-\tmpi.Datatype\t",
          "mpi.MPI\tfield\tpublic static\tAVG\t-\tmpi.Op\t");

  private static final int VISIBLE = Modifier.PUBLIC | Modifier.PROTECTED;
  private static final int RECORDED = VISIBLE | Modifier.STATIC | Modifier.ABSTRACT;

  private URLClassLoader jar;

  /** A row of a communicator's non-blocking collective, cut where the persistent form differs. */
  private static final Pattern COLLECTIVE =
      Pattern.compile(
          "(mpi\\.(?:Comm|Intracomm)\tmethod\tpublic\t)i(?=Barrier|Bcast|Gather|Scatter|All|Reduce"
              + "|Scan|ExScan|Neighbor)(\\w)(\\w+)(\t.*\t)mpi\\.Request(\t.*)");

  /** The table's rows, and the {@code Object} overloads and persistent forms that Tutti adds. */
  private final Set<String> promised = new TreeSet<>();

  private final Set<String> present = new TreeSet<>();

  @BeforeClass
  void describeTheJar() throws IOException, ClassNotFoundException {
    promised.add(SPLIT);
    promised.addAll(ADDED_CONSTANTS);
    for (String row : table("api.tsv")) {
      promised.add(row);
      if (row.matches(".*\tmpi\\.(Request|Prequest)\t.*")) {
        String overload = row.replace("java.nio.Buffer", "java.lang.Object");
        promised.add(overload);
        Matcher call = COLLECTIVE.matcher(overload);
        if (call.matches()) {
          String initial = call.group(2).toLowerCase(Locale.ROOT);
          promised.add(call.replaceFirst("$1" + initial + "$3Init$4mpi.Prequest$5"));
        }
      }
    }
    Path file = Project.mpiJar();
    jar =
        new URLClassLoader(new URL[] {file.toUri().toURL()}, ClassLoader.getPlatformClassLoader());
    for (String entry : entries()) {
      if (entry.matches("mpi/.*\\.class")) {
        describe(jar.loadClass(entry.replace(".class", "").replace('/', '.')));
      }
    }
  }

  @AfterClass
  void closeTheJar() throws IOException {
    jar.close();
  }

  @Test
  public void everySignatureAndItsObjectOverloadIsPresent() {
    assertNone("missing", promised.stream().filter(r -> !present.contains(r)));
  }

  @Test
  public void nothingElseIsVisible() {
    assertNone("not in api.tsv", present.stream().filter(row -> !promised.contains(row)));
  }

  @Test
  public void constantsHaveTheirValues() throws Exception {
    Map<String, String> expected = new TreeMap<>();
    for (String row : table("constants.tsv")) {
      int tab = row.indexOf('\t');
      expected.put(row.substring(0, tab), row.substring(tab + 1));
    }
    Map<String, String> actual = new TreeMap<>();
    for (Field field : jar.loadClass("mpi.MPI").getFields()) {
      assertNotNull(field.get(null), field.getName());
      if (field.getType() == int.class) {
        actual.put(field.getName(), field.get(null).toString());
      }
    }
    assertEquals(actual, expected);
    assertEquals(jar.loadClass("mpi.Comm").getField("TYPE_SHARED").getInt(null), 0);
  }

  @Test
  public void programsMayAddPackagesBelowMpi() throws Exception {
    assertFalse(jar.loadClass("mpi.MPI").getPackage().isSealed());
    assertNone("in a subpackage", entries().stream().filter(name -> name.matches("mpi/.*/.*")));
  }

  private void describe(Class<?> type) {
    if ((type.getModifiers() & VISIBLE) == 0) {
      return;
    }
    String kind = type.isInterface() ? "interface" : "class";
    String parent = type.isInterface() ? "-" : type.getSuperclass().getName();
    String interfaces = names(type.getInterfaces()).replaceAll(",?java.lang.AutoCloseable", "");
    add(type, kind, type.getModifiers(), "-", "-", parent, interfaces);
    Stream.concat(Stream.of(type.getFields()), Stream.of(type.getDeclaredFields()))
        .forEach(
            f ->
                add(
                    type,
                    "field",
                    f.getModifiers(),
                    f.getName(),
                    "-",
                    f.getType().getTypeName(),
                    ""));
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      add(type, "constructor", constructor, "-", "-");
    }
    for (Method method : type.getDeclaredMethods()) {
      if (!method.isSynthetic() && !isIncidental(method)) {
        add(type, "method", method, method.getName(), method.getReturnType().getTypeName());
      }
    }
  }

  /** Overrides of the JDK's methods, unless the table lists them. The API baseline holds those. */
  private boolean isIncidental(Method method) {
    String row =
        method.getDeclaringClass().getName() + "\tmethod\t[^\t]*\t" + method.getName() + "\t.*";
    return Set.of("equals", "hashCode", "toString", "close", "newData").contains(method.getName())
        && promised.stream().noneMatch(known -> known.matches(row));
  }

  private void add(Class<?> owner, String kind, Executable member, String name, String result) {
    String parameters = names(member.getParameterTypes());
    add(
        owner,
        kind,
        member.getModifiers(),
        name,
        parameters,
        result,
        names(member.getExceptionTypes()));
  }

  private void add(Class<?> owner, String kind, int modifiers, String... rest) {
    if ((modifiers & VISIBLE) != 0) {
      String recorded = Modifier.toString(modifiers & RECORDED);
      present.add(String.join("\t", owner.getName(), kind, recorded, String.join("\t", rest)));
    }
  }

  private static String names(Class<?>[] types) {
    return Stream.of(types).map(Class::getTypeName).collect(Collectors.joining(","));
  }

  private static void assertNone(String complaint, Stream<String> rows) {
    String text = rows.collect(Collectors.joining("\n"));
    assertTrue(text.isEmpty(), complaint + ":\n" + text + "\n");
  }

  private static List<String> entries() throws IOException {
    try (JarFile file = new JarFile(Project.mpiJar().toFile())) {
      return file.stream().map(JarEntry::getName).toList();
    }
  }

  private static List<String> table(String name) throws IOException {
    try (InputStream in = ApiTest.class.getResourceAsStream("/compat/" + name)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8).lines().skip(1).toList();
    }
  }
}
