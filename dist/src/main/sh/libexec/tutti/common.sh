# shellcheck shell=bash
# What the installed commands share. Each sets "prefix" from its own path, so that an installation
# can be moved, and each ends in exec, so that a launcher's signals and descriptors reach the JVM.

JAR=${prefix:?}/lib/mpi.jar
OLDEST_JDK=17

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

# Sets "tool" to the first program of a name on PATH that is no installation's stand-in for java.
find_on_path() {
  local folder folders
  IFS=: read -ra folders <<<"$PATH"
  for folder in "${folders[@]}"; do
    tool=${folder:-.}/$1
    [[ -f $tool && -x $tool && $(readlink -f "$tool") != */libexec/tutti/java ]] && return
  done
  die "no $1 is on PATH; install a JDK, version $OLDEST_JDK or later, or set JAVA_HOME"
}

# Sets "tool" to a program of the JDK: JAVA_HOME's, or else PATH's.
find_tool() {
  local release
  if [[ -n ${JAVA_HOME-} ]]; then
    tool=$JAVA_HOME/bin/$1
    [[ -x $tool ]] || die "JAVA_HOME is $JAVA_HOME, which has no bin/$1; point it at a JDK, or unset it"
  else
    find_on_path "$1"
  fi
  # An old JVM would only complain of an option. Asking it for its version would take a launch.
  release=$(readlink -f "$tool")
  release=${release%/bin/*}/release
  if [[ -r $release && $(<"$release") =~ JAVA_VERSION=\"(1\.)?([0-9]+) ]] &&
    ((BASH_REMATCH[2] < OLDEST_JDK)); then
    die "$tool is Java ${BASH_REMATCH[2]}; set JAVA_HOME to a JDK of version $OLDEST_JDK or later"
  fi
}

# Becomes java, with Tutti first on the class path that the arguments or CLASSPATH give.
run_java() {
  local path=${CLASSPATH:-.} options=(--enable-native-access=ALL-UNNAMED)
  # Only what precedes the main class is for the JVM.
  while (($#)); do
    case $1 in
      -cp | -classpath | --class-path)
        (($# > 1)) || die "$1 needs a class path after it"
        path=$2
        shift
        ;;
      --class-path=*) path=${1#*=} ;;
      -p | --module-path | --upgrade-module-path | --add-modules | --limit-modules | --add-reads | \
        --add-exports | --add-opens | --patch-module | --enable-native-access | --source)
        (($# > 1)) || break
        options+=("$1" "$2")
        shift
        ;;
      # These may bring a class path that is out of reach here, but an agent's jar is added to any.
      -jar | @*) options+=("-javaagent:$JAR") && break ;;
      -m | --module | --module=* | [!-]* | '') break ;;
      *) options+=("$1") ;;
    esac
    shift
  done
  find_tool java
  # As a variable, it also reaches the processes that the program spawns.
  [[ $path == "$JAR":* ]] || path=$JAR:$path
  CLASSPATH=$path exec "$tool" "${options[@]}" "$@"
}
