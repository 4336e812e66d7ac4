package tutti.tests.structure;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertFalse;
import static org.testng.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarFile;
import org.testng.annotations.Test;
import tutti.tests.launch.Project;

/** Our native code shares libc with every thread of the program, the JVM and their libraries. */
public class ImportsTest {
  /** What keeps a position or a result in a static variable, or changes how others parse. */
  private static final String STATEFUL =
      "strtok|(__posix_)?getopt.*|opt(arg|ind|err|opt)|argp_parse|setlocale|localeconv|mblen|mbtowc"
          + "|wctomb|getdate|(asc|c|gm|local)time|[ef]cvt|re_(comp|exec|set_syntax)|hsearch"
          + "|getmntent|gethostby(name|addr)|getpw(nam|uid|ent)|getgr(nam|gid|ent)|inet_ntoa";

  private static final int SHT_DYNSYM = 11;
  private static final int SECTION_BYTES = 64;
  private static final int SYMBOL_BYTES = 24;

  @Test
  public void noLibraryUsesLibcsGlobalParserState() throws IOException {
    Set<String> all = new HashSet<>();
    try (JarFile jar = new JarFile(Project.mpiJar().toFile())) {
      for (String library : JarEntries.named(name -> name.endsWith(".so"))) {
        Set<String> symbols = symbolsOf(jar.getInputStream(jar.getEntry(library)).readAllBytes());
        assertFalse(symbols.isEmpty(), library + " shows no symbols");
        assertEquals(
            symbols.stream().filter(name -> name.matches(STATEFUL)).toList(), List.of(), library);
        all.addAll(symbols);
      }
    }
    assertTrue(all.contains("sched_setaffinity"), "the search misses a known import");
  }

  /** Returns the dynamic symbols of a little-endian ELF64 file, at the offsets of elf(5). */
  private static Set<String> symbolsOf(byte[] file) {
    ByteBuffer elf = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
    String text = new String(file, ISO_8859_1);
    int sections = (int) elf.getLong(0x28);
    Set<String> symbols = new HashSet<>();
    for (int index = 0; index < elf.getShort(0x3c); index++) {
      int section = sections + index * SECTION_BYTES;
      if (elf.getInt(section + 4) == SHT_DYNSYM) {
        int names = (int) elf.getLong(sections + elf.getInt(section + 0x28) * SECTION_BYTES + 0x18);
        int table = (int) elf.getLong(section + 0x18);
        for (int at = SYMBOL_BYTES; at < elf.getLong(section + 0x20); at += SYMBOL_BYTES) {
          int name = names + elf.getInt(table + at);
          symbols.add(text.substring(name, text.indexOf(0, name)));
        }
      }
    }
    return symbols;
  }
}
