package tutti.tests.local;

import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;
import static org.testng.Assert.expectThrows;

import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;
import tutti.Ranks;
import tutti.tests.launch.Result;

/** {@code tutti run}, as a user's shell meets it. */
public class RunTest {
  private static List<String> sortedLines(String script) {
    return Shell.run(script).assertSuccess().stdout().lines().sorted().toList();
  }

  @Test
  public void givesRanksTheOptionsOfJavaAndTheProgramsArguments() {
    assertEquals(
        sortedLines("run -Dp='a b' -n 2 --label $APP arguments -n '' '$x; y' --label"),
        List.of(
            "[0] [arguments, -n, , $x; y, --label]a b",
            "[1] [arguments, -n, , $x; y, --label]a b"));
  }

  @Test(groups = "full")
  public void runsASourceFileAndAJar() {
    String script =
        """
        cat >One.java <<'END'
        public class One {
          public static void main(String[] args) throws Exception {
            mpi.MPI.Init(args);
            System.out.println(args[0] + mpi.MPI.COMM_WORLD.getRank());
            mpi.MPI.Finalize();
          }
        }
        END
        "$JAVA" -jar "$JAR" run -n 2 One.java source
        "${JAVA}c" -cp "$JAR" One.java && "${JAVA%va}r" cfe one.jar One One.class
        "$JAVA" -jar "$JAR" run -n 2 -jar one.jar jar
        """;
    assertEquals(sortedLines(script), List.of("jar0", "jar1", "source0", "source1"));
  }

  @Test
  public void keepsLinesWholeAndInOrder() {
    List<String> lines =
        Shell.run("run -n 3 --label $APP lines").assertSuccess().stdout().lines().toList();
    assertEquals(lines.size(), 3 * Scenes.LINES);
    for (int rank = 0; rank < 3; rank++) {
      int own = rank;
      String label = "[" + rank + "] ";
      assertEquals(
          lines.stream().filter(line -> line.startsWith(label)).toList(),
          IntStream.range(0, Scenes.LINES).mapToObj(n -> label + Scenes.line(own, n)).toList());
    }
  }

  @Test
  public void passesOneRanksBytesUnchanged() throws Exception {
    String sum =
        HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(Scenes.noise()));
    Shell.run("run -n 2 $APP bytes | sha256sum").assertStdoutContains(sum);
  }

  @Test
  public void rank0PromptsAndReadsTheInput() {
    String script = "{ await 'grep -qs name? out'; echo Ada; } | run -n 2 $APP input >out; cat out";
    Shell.run(script)
        .assertStdoutContains("rank 0 read Ada")
        .assertStdoutContains("rank 1 read null");
  }

  @Test
  public void bindsRanksOnlyWhenTheyFitAndLoadsNeitherUcxNorPmix() {
    String script =
        """
        cpus=$(lscpu -p=CPU,CORE | grep -v '^#' | while IFS=, read -r cpu core; do
          taskset -c "$cpu" true 2>/dev/null && echo "$core $cpu"
        done | awk '!seen[$1]++ && n++ < 2 { print $2 }' | paste -sd,)
        taskset -cp "$cpus" $$ >/dev/null
        for options in '-n 2' '-n 2 --no-bind' '-n 3'; do
          run $options $APP process | sed -n 's/.*cpus=\\(.*\\) libraries=false.*/\\1/p' | sort -u | wc -l
        done
        """;
    assertEquals(Shell.run(script).stdout(), "2\n1\n1\n");
  }

  @Test
  public void exitsWithTheFirstFailuresStatus() {
    Shell.run("run -n 3 $APP exit 1")
        .assertStatus(7)
        .assertStdoutContains("last words")
        .assertStderrContains("rank 1 exited with status 7, which ends the job");
    Shell.run("run -n 2 $APP afterFinalize").assertStatus(5).assertStdoutContains("rank 0 went on");
  }

  @Test
  public void aRankThatSkipsInitFailsOnlyAJobThatWaitsForIt() {
    assertEquals(sortedLines("run -n 2 $APP noMpi"), List.of("no MPI", "no MPI"));
    Shell.run("run -n 3 $APP skipInit")
        .assertStatus(1)
        .assertStderrContains("rank 2 exited without having called MPI.Init");
  }

  @Test
  public void outputThatIsLostFailsTheJobUnlessNobodyWantsIt() {
    Shell.run("run -n 2 $APP lines >/dev/full")
        .assertStatus(1)
        .assertStderrContains("cannot write the job's output");
    Shell.run("set -o pipefail; run -n 2 $APP lines | head -n 1").assertSuccess();
  }

  @Test
  public void aFailureSparesTheProcessThatReadsTheOutput() {
    String script =
        """
        (exec "$JAVA" -jar "$JAR" run $quick -cp "$TESTS" -n 2 $APP exit 1 2> >(tac | cat)) | cat
        """;
    Shell.run(script).assertStdoutContains("rank 1 exited with status 7");
  }

  @Test
  public void reapsTheOrphansOfRanks() {
    Shell.run("run -n 1 $APP orphan").assertSuccess();
  }

  @DataProvider
  Object[][] signals() {
    return new Object[][] {
      {"kill -INT -- -$launcher", 130},
      {"kill -TERM $launcher", 143},
      {"kill -KILL $launcher", 137},
      {"kill -KILL $(awk '$1 == 1 { print $2 }' out)", 137},
    };
  }

  /** Only a launcher that lives can end the processes that ranks have started. */
  @Test(dataProvider = "signals")
  public void aSignalLeavesNoProcessFileOrPort(String kill, int status) {
    String script =
        """
        set -m
        mkdir tmp
        env --default-signal=INT "$JAVA" -Djava.io.tmpdir=tmp -jar "$JAR" run -n 3 $quick \\
          -Djava.io.tmpdir=tmp -cp "$TESTS" $APP stay >out &
        launcher=$!
        await '[[ $(wc -l <out) == 3 ]]'
        jvms="$launcher $(cut -d' ' -f2 out)" children=$(cut -d' ' -f3 out)
        for pid in $jvms; do
          for socket in $(readlink /proc/$pid/fd/* | sed -n 's/socket:.\\(.*\\).$/\\1/p'); do
            grep -h " $socket " /proc/net/{tcp,udp}*
            awk -v inode=$socket '$7 == inode && NF > 7' /proc/net/unix
          done
        done
        %s
        wait $launcher
        status=$?
        [[ '%s' != 'kill -KILL $launcher' ]] || kill $children
        for pid in $jvms $children; do await "is_gone $pid"; done
        for pid in $jvms; do ls /tmp/hsperfdata_*/$pid 2>/dev/null; done
        ls -A tmp
        exit $status
        """;
    Result result = Shell.run(script.formatted(kill, kill.replace("'", ""))).assertStatus(status);
    assertEquals(result.stdout(), "", result.toString());
  }

  @Test(groups = "full")
  public void aDebuggerAttachesOnLoopbackAndItsPauseIsNoHang() {
    String limit = "-Dtutti.diag_timeout=500ms ";
    Shell.run("run -n 2 " + limit + "$APP pause 600")
        .assertFailure()
        .assertStderrContains("diag_timeout");
    String script =
        """
        run -n 2 --debug 1:0 %s $APP pause >out &
        await 'grep -qs Listening out'
        port=$(sed -n 's/.*address: //p' out)
        grep -q " 0100007F:$(printf %%04X "$port") " /proc/net/tcp || exit 9
        {
          await 'grep -qsF "main[1]" log'
          echo "stop in mpi.MPI.Finalize"; echo cont; await 'grep -qs "Breakpoint hit" log'
          sleep 2; echo cont; await 'grep -qs "exited\\|disconnected" log'
        } | "${JAVA%%ava}db" -attach "127.0.0.1:$port" >log
        wait $!
        """;
    Shell.run(script.formatted(limit)).assertSuccess();
  }

  @Test(groups = "full")
  public void aRankThatWaitsForADebuggerEndsWithItsLauncher() {
    String script =
        """
        "$JAVA" -jar "$JAR" run -n 2 --debug 1:0 -cp "$TESTS" $APP pause >out &
        await 'grep -qs Listening out'
        ranks=$(cat /proc/$!/task/*/children)
        kill -KILL $!
        for pid in $ranks; do await "is_gone $pid"; echo gone; done
        """;
    assertEquals(Shell.run(script).stdout(), "gone\ngone\n");
  }

  @DataProvider(parallel = true)
  Object[][] mistakes() {
    return new Object[][] {
      {"App", "give the number of ranks"},
      {"-n 0 App", "-n takes a number from 1 to 65536, but got 0"},
      {"-n four App", "but got four"},
      {"-n 2", "name a main class"},
      {"-n 2 -cp", "-cp needs a value"},
      {"-n 2 java App", "drop the word java"},
      {"-n 2 --mca diag_check 1 App", "write -Dtutti.NAME=VALUE"},
      {"-n 2 --debug 5005 App", "RANK:PORT"},
      {"-n 2 --debug 2:5005 App", "the last is 1"},
      {"-n 2 --debug 0:5005 --debug=1:5005 App", "repeats a rank or a port"},
    };
  }

  @Test(dataProvider = "mistakes")
  public void explainsAMistake(String words, String remedy) {
    Shell.run("run " + words).assertStatus(2).assertStderrContains(remedy);
  }

  @Test
  public void aPlainRunBecomesRank0() {
    String agent =
        "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0";
    for (String option : List.of("-Dlaunch=3", "-Dtutti.ranks=3")) {
      List<String> lines = sortedLines("plain " + agent + " " + option + " $APP process");
      assertEquals(lines.size(), 3, lines.toString());
      for (int rank = 0; rank < 3; rank++) {
        assertTrue(
            lines.get(rank).matches("rank " + rank + " of 3: .* agent=" + (rank == 0)),
            lines.toString());
      }
    }
  }

  @Test
  public void aPlainRunTakesAHeapAndACollectorFromTheEnvironment() {
    String script =
        """
        JAVA_TOOL_OPTIONS='-Xms300m -XX:+UseParallelGC' "$JAVA" -cp "$JAR:$TESTS" -Dlaunch=2 $APP noMpi
        """;
    assertEquals(sortedLines(script), List.of("no MPI", "no MPI"));
  }

  @Test
  public void underALauncherTheCallChangesNothing() {
    assertEquals(sortedLines("run -n 2 -Dlaunch=3 -Dtutti.ranks=4 $APP process").size(), 2);
  }

  @Test
  public void aPlainRunHasItsConsoleAndTheJobsStatus() {
    String script =
        "{ await 'grep -qs name? out'; echo Ada; } | plain -Dlaunch=2 $APP input >out; cat out";
    Shell.run(script)
        .assertStdoutContains("rank 0 read Ada")
        .assertStdoutContains("rank 1 read null");
    for (int rank = 0; rank < 2; rank++) {
      Shell.run("plain -Dlaunch=2 $APP exit " + rank)
          .assertStatus(7)
          .assertStdoutContains("last words");
    }
    Shell.run("plain -Dlaunch=2 $APP afterFinalize")
        .assertStatus(5)
        .assertStdoutContains("rank 0 went on");
  }

  @Test
  public void killingAPlainRunEndsItsRanks() {
    String script =
        """
        "$JAVA" -cp "$JAR:$TESTS" -Dlaunch=2 $APP stay >out &
        await '[[ $(wc -l <out) == 2 ]]'
        launcher=$(grep -l SelfLaunch $(printf '/proc/%s/cmdline ' $(cat /proc/$!/task/*/children)) | cut -d/ -f3)
        kill -KILL $! $(awk '$1 == 0 { print $3 }' out)
        for pid in $launcher $(awk '$1 == 1 { print $2, $3 }' out); do await "is_gone $pid"; echo gone; done
        rm -f /tmp/hsperfdata_*/$!
        """;
    assertEquals(Shell.run(script).stdout(), "gone\n".repeat(3));
  }

  @Test
  public void theCallRefusesToRepeatAnotherToolOrToFollowInit() {
    String refusal = expectThrows(IllegalStateException.class, () -> Ranks.launch(2)).getMessage();
    assertTrue(refusal.contains("@MpiTest"), refusal);
    Shell.run("plain $APP late").assertFailure().assertStderrContains("comes after Init");
  }
}
